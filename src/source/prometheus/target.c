#include "source/prometheus/target.h"

#include "source/prometheus/whereabouts.h"

#define TIME_LIMIT (10 * SECOND)
#define PATIENCE (2 * SECOND) /* beyond what the last scrape took */
#define RETRY_PERIOD (500 * MILLISECOND)
#define FLOOD_RETRY_PERIOD (10 * SECOND)

enum {
    SAMPLE_BUDGET = 1000000, /* of history, for all the series of all the endpoints */
    FEWEST_SAMPLES_KEPT = 13,
    FLOOD_BYTES = 1 << 20,
    IDLE_PER_BUSY = 3, /* a slow endpoint is left alone for this many times what it took */
    /* So reading takes 3% of a core, which leaves room within 5% for receiving and for frames. */
    REST_PER_CPU_TIME = 33,
    SHELVED_BYTES = 512 * 1024,
    SERIES_ON_THE_LOOP = 6000, /* of all the endpoints; past that, all but the small are shelved */
    SMALL_SERIES = 200,
};

static void plan(struct target *target)
{
    const struct atlas *atlas = &target->scraping->atlas;

    target->planned_by = atlas->named ? atlas->maps.items[target->candidate % atlas->named] : NULL;
    requests_plan(&target->requests, target->given, target->planned_by);
}

/* The map that the reply has turned out to fit may name more to ask for. */
static bool replan(struct target *target)
{
    const struct metric_map *map = target->exporter.choice.map;

    if (!target->exporter.was_read || !map || map->requests.count == 0 || map == target->planned_by)
        return false;
    target->planned_by = map;
    return requests_plan(&target->requests,
                         strlen(target->given) > 1 ? target->given : target->requests.items[0],
                         map);
}

/* Halfway between frames, so that each has a new scrape, and the first has two to compare. */
static nanos next_slot(const struct scraping *scraping, nanos after)
{
    const nanos origin = scraping->model->started - scraping->period / 2;

    return origin + ((after - origin) / scraping->period + 1) * scraping->period;
}

static void schedule(struct target *target)
{
    const struct scraping *scraping = target->scraping;
    nanos rest = target->server_time * IDLE_PER_BUSY;

    if (target->exporter.shelf)
        rest = nanos_max(rest, target->cpu_time * REST_PER_CPU_TIME * (nanos)scraping->shelved);
    if (target->exporter.state->status != SOURCE_AVAILABLE)
        rest = nanos_max(rest, target->bytes > FLOOD_BYTES ? FLOOD_RETRY_PERIOD : RETRY_PERIOD);
    target->due = next_slot(scraping, target->heard_at + rest);
    target->exporter.pipeline->period =
        nanos_max(nanos_max(scraping->period, SECOND), target->due - target->heard_at);
}

static void digest(struct job *job)
{
    struct target *target = (struct target *)job;
    const nanos before = thread_cpu_time();

    if (!target->scraping->is_closing)
        exporter_digest(&target->exporter, target->heard_at, target->wall_offset,
                        target->samples_kept);
    target->cpu_time = thread_cpu_time() - before;
}

static void publish(struct job *job)
{
    struct target *target = (struct target *)job;
    struct scraping *scraping = target->scraping;

    target->is_digesting = false;
    if (scraping->is_closing)
        return;
    if (replan(target)) {
        exporter_forget(&target->exporter);
        target->due = LONG_AGO;
        return;
    }
    exporter_publish(&target->exporter);
    scraping->series += target->exporter.counts.series - target->series;
    target->series = target->exporter.counts.series;
    schedule(target);
}

/* The target outlives its jobs. */
static void keep(struct job *job)
{
    (void)job;
}

/* A capture's figures are over all of it, and shelved rows have only the one span. */
static void shelve_if_large(struct target *target)
{
    struct scraping *scraping = target->scraping;

    if (target->exporter.shelf ||
        !(target->bytes > SHELVED_BYTES ||
          (scraping->series > SERIES_ON_THE_LOOP && target->series > SMALL_SERIES)))
        return;
    target->exporter.shelf =
        shelf_create(scraping->config.clock, target->exporter.state,
                     scraping->config.capturing ? SERIES_AGE_LIMIT : scraping->model->window);
    scraping->shelved++;
}

static void end_round(struct target *target)
{
    struct scraping *scraping = target->scraping;
    const size_t affordable = SAMPLE_BUDGET / (scraping->series + 1);

    target->samples_kept = affordable > FEWEST_SAMPLES_KEPT ? affordable : FEWEST_SAMPLES_KEPT;
    target->wall_offset = scraping->model->wall_offset;
    shelve_if_large(target);
    if (target->exporter.shelf) {
        target->is_digesting = true;
        worker_submit(scraping->worker, &target->job);
    } else {
        digest(&target->job);
        publish(&target->job);
    }
}

static void refuse(struct target *target, const struct http_reply *reply, const char *asked)
{
    const bool may_name_paths = !target->scraping->model->redacted;
    struct strbuf text = {0};

    if (may_name_paths && strcmp(asked, target->given) != 0 && strcmp(asked, "/metrics") != 0 &&
        reply->outcome == HTTP_ANSWERED)
        strbuf_format(&text, "%.*s: ", (int)strcspn(asked, "?"), asked);
    strbuf_add_text(&text, reply->problem ? reply->problem : "the reply is HTML, not metrics");
    if (may_name_paths)
        whereabouts_add(reply, asked, &target->scraping->atlas, &text);
    exporter_forget(&target->exporter);
    source_state_set(target->exporter.state,
                     reply->outcome == HTTP_ABSENT ? SOURCE_UNAVAILABLE : SOURCE_ERROR, "%s",
                     text.data);
    strbuf_free(&text);
    if (target->scraping->atlas.named > 1 && (!reply->problem || reply->status == 404)) {
        target->candidate++;
        plan(target);
    }
    target->server_time = 0;
    schedule(target);
}

void target_hear(void *owner, const struct http_reply *reply)
{
    struct target *target = owner;
    struct model *model = target->scraping->model;
    struct exporter *exporter = &target->exporter;
    const size_t index = exporter->replies.count;

    model_set_time(model, target->scraping->config.clock);
    const bool after_gap = model->last_gap > target->heard_at;
    target->heard_at = model->now;
    target->server_time = after_gap ? 0 : reply->server_time + (index ? target->server_time : 0);
    target->round_trip = reply->round_trip + (index ? target->round_trip : 0);
    target->bytes = reply->length + (index ? target->bytes : 0);
    exporter->state->round_trip_ms =
        reply->outcome == HTTP_ANSWERED ? to_ms(target->round_trip) : NAN;
    if (reply->problem || reply_is_html(reply)) {
        refuse(target, reply, target->requests.items[index]);
        return;
    }
    if (after_gap)
        exporter_lapse(exporter);
    exporter_take(exporter, http_take_body(target->peer), reply->content_type);
    if (exporter->replies.count < target->requests.count)
        http_get(target->peer, target->requests.items[exporter->replies.count], TIME_LIMIT);
    else
        end_round(target);
}

static bool rests(const struct target *target)
{
    return !target->is_digesting && http_is_idle(target->peer);
}

void target_wait(const struct target *target, struct waitset *set)
{
    if (rests(target))
        waitset_wake_by(set, target->due);
}

void target_advance(struct target *target, nanos now)
{
    struct source_state *state = target->exporter.state;

    if (rests(target) && target->due <= now) {
        http_get(target->peer, target->requests.items[0], TIME_LIMIT);
    } else if (http_time_waited(target->peer, now) > PATIENCE + target->server_time &&
               state->status != SOURCE_ERROR) {
        state->round_trip_ms = NAN;
        exporter_lapse(&target->exporter);
        source_state_set(state, SOURCE_ERROR, "no whole reply yet: it hangs, or is very slow");
    }
}

void target_init(struct target *target, struct scraping *scraping, const char *given,
                 struct exporter exporter)
{
    *target = (struct target){{digest, publish, keep}, scraping,        exporter,
                              .given = xstrdup(given), .due = LONG_AGO, .heard_at = LONG_AGO};
    plan(target);
}

void target_free(struct target *target)
{
    exporter_free(&target->exporter);
    requests_free(&target->requests);
    free(target->given);
}
