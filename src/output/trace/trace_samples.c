#include "output/trace/trace_samples.h"

#define JOURNEY "frame"

enum {
    TRACKERS_PER_PIPELINE = 1024,
    SPARED_ROWS = 256, /* that trackers leave for all else */
};

/* The hops of one item that can be drawn one after another. */
struct route {
    struct period whole;
    size_t hops[HOP_LIMIT], count;
    const char *lost_before; /* the name of a hop that it should have made and did not */
};

static bool is_usable(const struct item_timing *timing, size_t stamp)
{
    const nanos time = timing->stamps[stamp];

    return time != 0 && time >= timing->finished - SAME_CLOCK_LIMIT &&
           time <= timing->finished + SAME_CLOCK_LIMIT;
}

static struct route route_of(const struct chain *chain, const struct item_timing *timing)
{
    struct route route = {.whole = {NEVER, LONG_AGO}};
    const nanos *stamps = timing->stamps;

    for (size_t i = 0; i < chain->hop_count; i++) {
        if (stamps[i] && !stamps[i + 1] && chain->hops[i].service && !route.lost_before)
            route.lost_before = chain->hops[i].name;
        if (!is_usable(timing, i) || !is_usable(timing, i + 1) || stamps[i + 1] < stamps[i] ||
            stamps[i] < route.whole.to)
            continue;
        route.whole = (struct period){route.count ? route.whole.from : stamps[i], stamps[i + 1]};
        route.hops[route.count++] = i;
    }
    return route;
}

/* Each point lies in the middle of its hop, where no importer can take it for a neighbour's. */
static void add_flow(struct timeline *timeline, struct trace_place place,
                     const struct item_timing *timing, const struct route *route, int64_t id)
{
    nanos points[HOP_LIMIT];
    size_t count = 0;

    for (size_t i = 0; i < route->count; i++) {
        const nanos *stamps = &timing->stamps[route->hops[i]];

        if (stamps[1] > stamps[0])
            points[count++] = stamps[0] + (stamps[1] - stamps[0]) / 2;
    }
    for (size_t i = 0; i < count && count > 1; i++) {
        const char phase = i == 0 ? 's' : i + 1 < count ? 't' : 'f';
        struct json_writer *json = timeline_open_point(timeline, place, phase, JOURNEY, points[i]);

        json_put_integer(json, "id", id);
        if (phase == 'f')
            json_put_text(json, "bp", "e");
        timeline_close_event(timeline);
    }
}

static void add_route(struct timeline *timeline, struct trace_place place,
                      const struct chain *chain, const struct item_timing *timing,
                      const struct route *route)
{
    struct json_writer *json =
        timeline_open_span(timeline, place, route->lost_before ? JOURNEY " (lost)" : JOURNEY,
                           route->whole.from, route->whole.to);

    json_open_object(json, "args");
    json_put_integer(json, "id", timing->id);
    if (route->lost_before)
        json_put_text(json, "lostAt", route->lost_before);
    timeline_close_event(timeline);

    for (size_t i = 0; i < route->count; i++) {
        const size_t hop = route->hops[i];

        json = timeline_open_span(timeline, place, chain->hops[hop].name, timing->stamps[hop],
                                  timing->stamps[hop + 1]);
        if (chain->hops[hop].estimate) {
            json_open_object(json, "args");
            json_put_bool(json, "estimate", true);
        }
        timeline_close_event(timeline);
    }
}

/* A hop that ran backwards or across clocks is told of, and one that it displaced drawn apart. */
static void add_odd_hops(struct timeline *timeline, const struct chain *chain,
                         const struct item_timing *timing, const struct route *route)
{
    for (size_t hop = 0, drawn = 0; hop < chain->hop_count; hop++) {
        const nanos start = timing->stamps[hop], end = timing->stamps[hop + 1];
        const bool one_clock = is_usable(timing, hop) && is_usable(timing, hop + 1);

        if (drawn < route->count && route->hops[drawn] == hop) {
            drawn++;
        } else if (start && end) {
            struct timeline_row *row = timeline_row(timeline, "frames", chain->hops[hop].name);

            if (one_clock && end >= start)
                timeline_add_span(timeline, row, start, end);
            else
                timeline_add_instant(timeline, row, one_clock ? "negative hop" : "clock mismatch",
                                     one_clock ? start : timing->finished, chain->hops[hop].name);
        }
    }
}

static void add_timings(struct timeline *timeline, const struct chain *chain, struct period period,
                        int64_t *last_flow)
{
    const struct index_range range = timed_ring_range(&chain->timings, period);

    for (size_t i = range.first; i < range.end; i++) {
        const struct item_timing *timing = ring_at(&chain->timings, i);
        const struct route route = route_of(chain, timing);
        struct trace_place place;

        if (route.count > 0 && timeline_place(timeline, timeline_row(timeline, "frames", JOURNEY),
                                              route.whole.from, route.whole.to, &place)) {
            add_route(timeline, place, chain, timing, &route);
            add_flow(timeline, place, timing, &route, ++*last_flow);
        }
        add_odd_hops(timeline, chain, timing, &route);
    }
}

/* What is reported is only a length; it is drawn as ending when it was reported. */
static void add_duration(struct timeline *timeline, struct timeline_row *row, nanos end, double ms)
{
    if (isfinite(ms) && ms >= 0)
        timeline_add_span(timeline, row, end - from_seconds(ms / 1e3), end);
}

/* A sample has the time of its poll, but its message knows when it was sent. */
static void add_metric(struct timeline *timeline, const struct service *service,
                       const struct metric *metric, struct period period)
{
    const struct index_range samples = timed_ring_range(&metric->samples.ring, period);
    const struct index_range messages = timed_ring_range(&service->messages, period);
    const size_t count = samples.end - samples.first;
    const bool one_each = count == messages.end - messages.first;
    char *name = xformat("%s.%s", service->name, metric->name);
    struct timeline_row *row = count ? timeline_row(timeline, "services", name) : NULL;

    free(name);
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = series_at(&metric->samples, samples.first + i);
        const nanos end =
            one_each ? service_sent_time(service, ring_at(&service->messages, messages.first + i))
                     : sample->time;

        struct counter_set counter = {timeline, row, end};

        if (metric->is_duration)
            add_duration(timeline, row, end, sample->value);
        else if (row)
            counter_set_put(&counter, sample->value, "%s", row->name);
        counter_set_end(&counter);
    }
}

/* Samples arrive long after their time, so they are counted off instead of taken by period. */
static void add_tracker(struct timeline *timeline, struct timeline_row *row,
                        const struct tracker *tracker)
{
    const size_t held = tracker->samples.ring.count;
    const uint64_t fresh = tracker->added - (tracker->added >= row->taken ? row->taken : 0);

    for (size_t i = fresh < held ? held - (size_t)fresh : 0; i < held; i++) {
        const struct sample *sample = series_at(&tracker->samples, i);
        struct counter_set counter = {timeline, row, sample->time};

        if (tracker->ms_per_unit > 0)
            add_duration(timeline, row, sample->time, sample->value * tracker->ms_per_unit);
        else
            counter_set_put(&counter, sample->value, "%s", row->name);
        counter_set_end(&counter);
    }
    row->taken = tracker->added;
}

static void add_stage(struct timeline *timeline, const char *group, const struct node *stage,
                      size_t *allowance)
{
    for (size_t i = 0; i < stage->trackers.count; i++) {
        const struct tracker *tracker = map_at(&stage->trackers, i);
        const struct sample *newest = series_newest(&tracker->samples);

        if (!newest || newest->time < timeline->origin)
            continue;
        if (*allowance == 0) {
            timeline->dropped++;
            continue;
        }
        char *name = tracker->series_name ? xstrdup(tracker->series_name)
                                          : xformat("%s.%s", stage->name, tracker->name);
        struct timeline_row *row = timeline->row_count < TIMELINE_ROW_LIMIT - SPARED_ROWS
                                       ? timeline_row(timeline, group, name)
                                       : timeline_find_row(timeline, group, name);
        if (row)
            add_tracker(timeline, row, tracker);
        timeline->dropped += !row;
        --*allowance;
        free(name);
    }
}

static void add_service(struct timeline *timeline, const struct service *service,
                        struct period period)
{
    for (size_t i = 0; i < service->metrics.count; i++)
        if (service->metrics.items[i].is_duration || service->metrics.items[i].is_field)
            add_metric(timeline, service, &service->metrics.items[i], period);
}

void timeline_add_samples(struct timeline *timeline, const struct model *model,
                          struct period period, int64_t *last_flow)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];
        size_t allowance = TRACKERS_PER_PIPELINE;

        for (size_t j = 0; j < pipeline->chains.count; j++)
            add_timings(timeline, pipeline->chains.items[j], period, last_flow);
        for (size_t j = 0; pipeline->bus && j < pipeline->bus->services.count; j++)
            add_service(timeline, pipeline->bus->services.items[j], period);
        for (size_t j = 0; j < pipeline->nodes.count; j++)
            add_stage(timeline, pipeline->source->name, map_at(&pipeline->nodes, j), &allowance);
    }
}
