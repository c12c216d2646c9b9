#include "source/kotekan/server.h"

#include "base/text.h"
#include "source/kotekan/buffers.h"
#include "source/kotekan/config.h"
#include "source/kotekan/stage_metrics.h"
#include "source/kotekan/trackers.h"

#define RETRY_PERIOD SECOND
#define PATIENCE (2 * SECOND)

void server_init(struct server *server, struct model *model, struct source_state *state,
                 nanos frame_period, size_t server_count)
{
    *server = (struct server){
        .state = state,
        .pipeline = pipeline_add(model, state),
        .clock = server_clock_like_ours(model),
        .heard_at = LONG_AGO,
        .buffers_asked_at = LONG_AGO,
    };
    server->pipeline->stale = server->pipeline->reads_metrics = true;
    pacing_init(&server->pacing, frame_period, server_count);
}

void server_free(struct server *server)
{
    array_free(&server->ended_threads);
    losses_free(&server->losses);
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++)
        free(server->problems[i]);
}

enum endpoint server_next(const struct server *server, nanos *due)
{
    enum endpoint next = ENDPOINT_STATUS;

    if (!server->running) {
        *due = server->heard_at + RETRY_PERIOD;
        return next;
    }
    /* On a slow link all is overdue at once, and /buffers must still have every other turn. */
    if (!server->doubted && server->heard_last != ENDPOINT_BUFFERS &&
        pacing_due(&server->pacing, ENDPOINT_BUFFERS) <= server->heard_at) {
        *due = server->heard_at + pacing_pause(&server->pacing);
        return ENDPOINT_BUFFERS;
    }
    *due = server->doubted ? LONG_AGO : pacing_due(&server->pacing, next);
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++) {
        if (pacing_due(&server->pacing, i) < *due) {
            *due = pacing_due(&server->pacing, i);
            next = i;
        }
    }
    return next;
}

static void want_now(struct server *server, enum endpoint endpoint)
{
    server->pacing.paces[endpoint].asked = LONG_AGO;
}

/* A server that has gone or stopped may come back with another pipeline, at other costs. */
static void start_afresh(struct server *server)
{
    pacing_reset(&server->pacing);
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++)
        text_replace(&server->problems[i], NULL);
    server->ended_threads.count = 0;
    losses_free(&server->losses);
    server->buffers_asked_at = LONG_AGO;
}

static void stop(struct server *server, enum source_status status, const char *reason)
{
    server->running = false;
    pipeline_go_stale(server->pipeline);
    source_state_set(server->state, status, "%s", reason);
}

static bool read_status(struct server *server, const cJSON *status, struct error *error)
{
    const cJSON *running = json_member(status, "running");

    if (!cJSON_IsBool(running))
        return failed(error, "not kotekan's reply");
    server->running = cJSON_IsTrue(running);
    if (!server->running) {
        stop(server, SOURCE_UNAVAILABLE, "kotekan answers, but its pipeline is not running");
        start_afresh(server);
    }
    return true;
}

static bool read_buffers(struct server *server, struct model *model, const cJSON *buffers,
                         struct error *error)
{
    const nanos offset = server->clock.offset;
    const nanos newest = buffers_newest_arrival(server->pipeline, buffers);

    if (!buffers_check(buffers, error))
        return false;
    if (newest)
        server_clock_see_stamp(&server->clock, newest,
                               (struct period){server->buffers_asked_at, model->now});
    trackers_follow_clock(server->pipeline, server->clock.offset - offset);
    server->buffers_asked_at = server->pacing.paces[ENDPOINT_BUFFERS].asked;
    if (buffers_read(server->pipeline, buffers, server->clock.offset))
        want_now(server, ENDPOINT_CONFIG);
    pipeline_mark_read(server->pipeline, model->now);
    return true;
}

static bool read_document(struct server *server, struct model *model, enum endpoint endpoint,
                          const cJSON *document, struct error *error)
{
    const bool of_trackers = endpoint == ENDPOINT_CURRENT || endpoint == ENDPOINT_TRACKERS;

    if (of_trackers && !document_check_map(document, "stages", error))
        return false;
    switch (endpoint) {
    case ENDPOINT_STATUS:
        return read_status(server, document, error);
    case ENDPOINT_BUFFERS:
        return read_buffers(server, model, document, error);
    case ENDPOINT_CONFIG:
        server->has_config = config_read(server->pipeline, document);
        return true;
    case ENDPOINT_CURRENT:
        trackers_read_current(server->pipeline, document);
        return true;
    case ENDPOINT_TRACKERS:
        trackers_read_samples(server->pipeline, document, server->clock.offset, model->now);
        cpu_monitor_find_ended(document, &server->ended_threads);
        return true;
    default:
        server->has_cpu_monitor =
            cpu_monitor_read(server->pipeline, document, &server->ended_threads);
        return true;
    }
}

static const cJSON *parse_reply(enum endpoint endpoint, const struct http_reply *reply,
                                struct arena *arena, struct error *error)
{
    size_t length = reply->length;
    char *packed = endpoint == ENDPOINT_BUFFERS ? buffers_pack(reply->body, &length) : NULL;
    const cJSON *document = packed ? document_parse(packed, length, arena, error) : NULL;

    free(packed);
    /* An error must tell its place in the reply as it came. */
    return document ? document : document_parse(reply->body, reply->length, arena, error);
}

static bool read_reply(struct server *server, struct model *model, enum endpoint endpoint,
                       const struct http_reply *reply, struct error *error)
{
    if (reply->problem)
        return failed(error, "%s", reply->problem);
    if (endpoint == ENDPOINT_METRICS)
        return stage_metrics_read(server->pipeline, &server->losses, reply->body, reply->length,
                                  model->now, error);

    struct arena arena = {0};
    const cJSON *document = parse_reply(endpoint, reply, &arena, error);
    const bool understood = document && read_document(server, model, endpoint, document, error);
    arena_free(&arena);
    return understood;
}

/* What an endpoint told us stops being shown when it stops telling. */
static void forget(struct server *server, enum endpoint endpoint)
{
    if (endpoint == ENDPOINT_CURRENT)
        trackers_read_current(server->pipeline, NULL);
    else if (endpoint == ENDPOINT_METRICS)
        stage_metrics_forget(server->pipeline, &server->losses);
    else if (endpoint == ENDPOINT_CPU)
        server->has_cpu_monitor = false;
    else if (endpoint == ENDPOINT_BUFFERS)
        pipeline_go_stale(server->pipeline);
}

static void handle_failure(struct server *server, enum endpoint endpoint,
                           const struct http_reply *reply, struct error *error)
{
    const bool not_found = reply->outcome == HTTP_ANSWERED && reply->status == 404;

    if (reply->outcome == HTTP_ABSENT) {
        stop(server, SOURCE_UNAVAILABLE, error->text);
        start_afresh(server);
        return;
    }
    error_prefix(error, "%s", endpoints[endpoint].path);
    if (endpoint == ENDPOINT_STATUS && not_found) {
        stop(server, SOURCE_UNAVAILABLE,
             "/status is not found: kotekan is starting, or is not there");
    } else if (endpoint == ENDPOINT_STATUS) {
        stop(server, SOURCE_ERROR, error->text);
    } else {
        /* A pipeline that stops loses some endpoints, and an old release never had some. */
        server->doubted = !server->problems[endpoint];
        text_replace(&server->problems[endpoint], error->text);
        forget(server, endpoint);
    }
}

/* Trackers outlive their stages when another pipeline is started. */
static void mark_retired(struct server *server)
{
    for (size_t i = 0; i < server->pipeline->nodes.count; i++) {
        struct node *stage = map_at(&server->pipeline->nodes, i);

        stage->retired = server->has_config && !(stage->listed & ~(unsigned)LISTED_BY_HISTORY);
    }
}

static void describe(struct server *server)
{
    const struct pipeline *pipeline = server->pipeline;
    const char *problem = NULL;
    size_t stages = 0;

    for (size_t i = 0; i < pipeline->nodes.count; i++)
        stages += !((const struct node *)map_at(&pipeline->nodes, i))->retired;
    for (enum endpoint i = 0; !problem && i < ENDPOINT_COUNT; i++)
        problem = server->problems[i];
    if (server->problems[ENDPOINT_BUFFERS])
        source_state_set(server->state, SOURCE_ERROR, "%s", server->problems[ENDPOINT_BUFFERS]);
    else if (!pipeline->stale)
        source_state_set(server->state, SOURCE_AVAILABLE, "%zu stage%s, %zu buffer%s%s%s", stages,
                         plural(stages), pipeline->links.count, plural(pipeline->links.count),
                         problem ? "; " : "", problem ? problem : "");
}

void server_receive(struct server *server, struct model *model, enum endpoint endpoint,
                    const struct http_reply *reply)
{
    const nanos asked = model->now - reply->round_trip;
    const nanos offset = server->clock.offset;
    const bool had_cpu_monitor = server->has_cpu_monitor;
    const bool after_gap = model->last_gap > server->heard_at;
    struct error error;

    if (after_gap) {
        pipeline_go_stale(server->pipeline);
        losses_free(&server->losses);
    }
    server->heard_at = model->now;
    server->heard_last = endpoint;
    server->doubted = false;
    server->state->round_trip_ms = reply->outcome != HTTP_ANSWERED ? NAN
                                   : endpoints[endpoint].essential ? to_ms(reply->round_trip)
                                                                   : server->state->round_trip_ms;
    pacing_record(&server->pacing, endpoint, asked, after_gap ? 0 : reply->server_time,
                  reply->length);
    if (endpoint == ENDPOINT_STATUS && reply->round_trip < SECOND && !after_gap)
        server_clock_see_date(&server->clock, reply->date, model->now - reply->round_trip / 2);
    trackers_follow_clock(server->pipeline, server->clock.offset - offset);

    if (read_reply(server, model, endpoint, reply, &error))
        text_replace(&server->problems[endpoint], NULL);
    else
        handle_failure(server, endpoint, reply, &error);
    if (had_cpu_monitor && !server->has_cpu_monitor)
        for (size_t i = 0; i < server->pipeline->nodes.count; i++)
            ((struct node *)map_at(&server->pipeline->nodes, i))->cpu = NODE_CPU_UNKNOWN;
    mark_retired(server);
    if (server->running && !(server->doubted && reply->status == 404))
        describe(server);
}

void server_wait_for(struct server *server, enum endpoint endpoint, nanos waited)
{
    const nanos endpoint_cost = server->pacing.paces[endpoint].costs[0];
    char span[TIME_TEXT_SIZE];

    if (waited < PATIENCE + (endpoints[endpoint].essential ? 0 : endpoint_cost) +
                     server->pacing.link_delay ||
        server->state->status == SOURCE_ERROR)
        return;
    pipeline_go_stale(server->pipeline);
    server->state->round_trip_ms = NAN;
    source_state_set(server->state, SOURCE_ERROR, "%s: no whole reply after %s",
                     endpoints[endpoint].path, time_format_span(span, waited));
}
