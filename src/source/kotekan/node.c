#include "source/kotekan/node.h"

#include "base/text.h"
#include "model/topology/flow.h"
#include "source/kotekan/buffers.h"
#include "source/kotekan/stage_metrics.h"
#include "source/kotekan/trackers.h"

#define RETRY_PERIOD SECOND
#define PATIENCE (2 * SECOND)

void node_init(struct node *node, struct model *model, struct source_state *state,
               nanos frame_period, size_t node_count)
{
    *node = (struct node){
        .state = state,
        .pipeline = pipeline_add(model, state),
        .clock = server_clock_like_ours(model),
        .heard_at = LONG_AGO,
        .buffers_asked_at = LONG_AGO,
    };
    node->pipeline->stale = true;
    pacing_init(&node->pacing, frame_period, node_count);
}

void node_free(struct node *node)
{
    array_free(&node->ended_threads);
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++)
        free(node->problems[i]);
}

enum endpoint node_next(const struct node *node, nanos *due)
{
    enum endpoint next = ENDPOINT_STATUS;

    if (!node->running) {
        *due = node->heard_at + RETRY_PERIOD;
        return next;
    }
    *due = node->doubted ? LONG_AGO : pacing_due(&node->pacing, next);
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++) {
        if (pacing_due(&node->pacing, i) < *due) {
            *due = pacing_due(&node->pacing, i);
            next = i;
        }
    }
    return next;
}

static void want_now(struct node *node, enum endpoint endpoint)
{
    node->pacing.paces[endpoint].asked = LONG_AGO;
}

/* A server that has gone or stopped may come back with another pipeline, at other costs. */
static void start_afresh(struct node *node)
{
    pacing_reset(&node->pacing);
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++)
        text_replace(&node->problems[i], NULL);
    node->ended_threads.count = 0;
    node->buffers_asked_at = LONG_AGO;
}

static void stop(struct node *node, enum source_status status, const char *reason)
{
    node->running = false;
    pipeline_go_stale(node->pipeline);
    source_state_set(node->state, status, "%s", reason);
}

static size_t list_configured_stages(struct pipeline *pipeline, const cJSON *block,
                                     struct strbuf *path)
{
    const size_t length = path->length;
    size_t count = 0;

    if (length > 0 && json_text(block, "kotekan_stage")) {
        document_stage(pipeline, strbuf_text(path), LISTED_BY_CONFIG);
        return 1;
    }
    for (const cJSON *member = first_member(block); member; member = member->next) {
        if (length + strlen(member->string) >= KOTEKAN_PATH_LIMIT || count >= KOTEKAN_NAME_LIMIT)
            continue;
        strbuf_format(path, "/%s", member->string);
        count += list_configured_stages(pipeline, member, path);
        strbuf_truncate(path, length);
    }
    return count;
}

static void read_config(struct node *node, const cJSON *config)
{
    struct strbuf path = {0};

    pipeline_unlist(node->pipeline, LISTED_BY_CONFIG);
    node->has_config = list_configured_stages(node->pipeline, config, &path) > 0;
    pipeline_prune(node->pipeline);
    strbuf_free(&path);
}

static bool read_status(struct node *node, const cJSON *status, struct error *error)
{
    const cJSON *running = json_member(status, "running");

    if (!cJSON_IsBool(running))
        return failed(error, "not kotekan's reply");
    node->running = cJSON_IsTrue(running);
    if (!node->running) {
        stop(node, SOURCE_UNAVAILABLE, "kotekan answers, but its pipeline is not running");
        start_afresh(node);
    }
    return true;
}

static bool read_buffers(struct node *node, struct model *model, const cJSON *buffers,
                         struct error *error)
{
    const nanos offset = node->clock.offset;
    const nanos newest = buffers_newest_arrival(node->pipeline, buffers);

    if (!buffers_check(buffers, error))
        return false;
    if (newest)
        server_clock_see_stamp(&node->clock, newest,
                               (struct period){node->buffers_asked_at, model->now});
    trackers_follow_clock(node->pipeline, node->clock.offset - offset);
    node->buffers_asked_at = node->pacing.paces[ENDPOINT_BUFFERS].asked;
    if (buffers_read(node->pipeline, buffers, node->clock.offset))
        want_now(node, ENDPOINT_CONFIG);
    flow_assess(node->pipeline, model);
    node->pipeline->stale = false;
    return true;
}

static bool read_document(struct node *node, struct model *model, enum endpoint endpoint,
                          const cJSON *document, struct error *error)
{
    const bool of_trackers = endpoint == ENDPOINT_CURRENT || endpoint == ENDPOINT_TRACKERS;

    if (of_trackers && !document_check_map(document, "stages", error))
        return false;
    switch (endpoint) {
    case ENDPOINT_STATUS:
        return read_status(node, document, error);
    case ENDPOINT_BUFFERS:
        return read_buffers(node, model, document, error);
    case ENDPOINT_CONFIG:
        read_config(node, document);
        return true;
    case ENDPOINT_CURRENT:
        trackers_read_current(node->pipeline, document);
        return true;
    case ENDPOINT_TRACKERS:
        trackers_read_samples(node->pipeline, document, node->clock.offset, model->now);
        cpu_monitor_find_ended(document, &node->ended_threads);
        return true;
    default:
        node->has_cpu_monitor = cpu_monitor_read(node->pipeline, document, &node->ended_threads);
        return true;
    }
}

static bool read_reply(struct node *node, struct model *model, enum endpoint endpoint,
                       const struct http_reply *reply, struct error *error)
{
    if (reply->problem)
        return failed(error, "%s", reply->problem);
    if (endpoint == ENDPOINT_METRICS)
        return stage_metrics_read(node->pipeline, reply->body, reply->length, model->now, error);

    struct arena arena = {0};
    const cJSON *document = document_parse(reply->body, reply->length, &arena, error);
    const bool understood = document && read_document(node, model, endpoint, document, error);
    arena_free(&arena);
    return understood;
}

/* What an endpoint told us stops being shown when it stops telling. */
static void forget(struct node *node, struct model *model, enum endpoint endpoint)
{
    struct error unused;

    if (endpoint == ENDPOINT_CURRENT)
        trackers_read_current(node->pipeline, NULL);
    else if (endpoint == ENDPOINT_METRICS)
        stage_metrics_read(node->pipeline, "", 0, model->now, &unused);
    else if (endpoint == ENDPOINT_CPU)
        node->has_cpu_monitor = false;
    else if (endpoint == ENDPOINT_BUFFERS)
        pipeline_go_stale(node->pipeline);
}

static void handle_failure(struct node *node, struct model *model, enum endpoint endpoint,
                           const struct http_reply *reply, struct error *error)
{
    const bool not_found = reply->outcome == HTTP_ANSWERED && reply->status == 404;

    if (reply->outcome == HTTP_ABSENT) {
        stop(node, SOURCE_UNAVAILABLE, error->text);
        start_afresh(node);
        return;
    }
    error_prefix(error, "%s", endpoints[endpoint].path);
    if (endpoint == ENDPOINT_STATUS && not_found) {
        stop(node, SOURCE_UNAVAILABLE,
             "/status is not found: kotekan is starting, or is not there");
    } else if (endpoint == ENDPOINT_STATUS) {
        stop(node, SOURCE_ERROR, error->text);
    } else {
        /* A pipeline that stops loses some endpoints, and an old release never had some. */
        node->doubted = !node->problems[endpoint];
        text_replace(&node->problems[endpoint], error->text);
        forget(node, model, endpoint);
    }
}

/* Trackers outlive their stages when another pipeline is started. */
static void mark_retired(struct node *node)
{
    for (size_t i = 0; i < node->pipeline->stages.count; i++) {
        struct stage *stage = map_at(&node->pipeline->stages, i);

        stage->retired = node->has_config && !(stage->listed & ~(unsigned)LISTED_BY_HISTORY);
    }
}

static void describe(struct node *node)
{
    const struct pipeline *pipeline = node->pipeline;
    const char *problem = NULL;

    for (enum endpoint i = 0; !problem && i < ENDPOINT_COUNT; i++)
        problem = node->problems[i];
    if (node->problems[ENDPOINT_BUFFERS])
        source_state_set(node->state, SOURCE_ERROR, "%s", node->problems[ENDPOINT_BUFFERS]);
    else if (!pipeline->stale)
        source_state_set(node->state, SOURCE_AVAILABLE, "%zu stages, %zu buffers%s%s",
                         pipeline->stages.count, pipeline->buffers.count, problem ? "; " : "",
                         problem ? problem : "");
}

void node_receive(struct node *node, struct model *model, enum endpoint endpoint,
                  const struct http_reply *reply)
{
    const nanos asked = model->now - reply->round_trip;
    const nanos offset = node->clock.offset;
    const bool had_cpu_monitor = node->has_cpu_monitor;
    const bool after_gap = model->last_gap > node->heard_at;
    struct error error;

    if (after_gap)
        pipeline_go_stale(node->pipeline);
    node->heard_at = model->now;
    node->doubted = false;
    node->state->round_trip_ms = reply->outcome != HTTP_ANSWERED ? NAN
                                 : endpoints[endpoint].essential ? to_ms(reply->round_trip)
                                                                 : node->state->round_trip_ms;
    pacing_record(&node->pacing, endpoint, asked, after_gap ? 0 : reply->server_time);
    if (endpoint == ENDPOINT_STATUS && reply->round_trip < SECOND / 2 && !after_gap)
        server_clock_see_date(&node->clock, reply->date, model->now);
    trackers_follow_clock(node->pipeline, node->clock.offset - offset);

    if (read_reply(node, model, endpoint, reply, &error))
        text_replace(&node->problems[endpoint], NULL);
    else
        handle_failure(node, model, endpoint, reply, &error);
    if (had_cpu_monitor && !node->has_cpu_monitor)
        for (size_t i = 0; i < node->pipeline->stages.count; i++)
            ((struct stage *)map_at(&node->pipeline->stages, i))->cpu = STAGE_CPU_UNKNOWN;
    mark_retired(node);
    if (node->running && !(node->doubted && reply->status == 404))
        describe(node);
}

void node_wait_for(struct node *node, enum endpoint endpoint, nanos waited)
{
    const nanos endpoint_cost = node->pacing.paces[endpoint].costs[0];
    char span[TIME_TEXT_SIZE];

    if (waited < PATIENCE + (endpoints[endpoint].essential ? 0 : endpoint_cost) ||
        node->state->status == SOURCE_ERROR)
        return;
    pipeline_go_stale(node->pipeline);
    node->state->round_trip_ms = NAN;
    source_state_set(node->state, SOURCE_ERROR, "%s: no whole reply after %s",
                     endpoints[endpoint].path, time_format_span(span, waited));
}
