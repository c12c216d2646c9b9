/* The rows that pipelines give a frame. */
#include "model/snapshot.h"

struct scene {
    const struct model *model;
    const struct pipeline *pipeline;
    struct period window;
    struct frame *frame;
};

static double age_ms(const struct scene *scene, nanos time)
{
    return time == LONG_AGO ? NAN : fmax(0, to_ms(scene->window.to - time));
}

static nanos wall_time(const struct scene *scene, nanos time)
{
    return time == LONG_AGO ? 0 : model_wall_time(scene->model, time);
}

static void add_latency(const struct scene *scene, const struct node *node, struct latency_row row,
                        double ms_per_unit)
{
    double *const figures[] = {&row.min_ms, &row.mean_ms, &row.std_ms, &row.p50_ms,
                               &row.p90_ms, &row.p95_ms,  &row.p99_ms, &row.max_ms};

    for (size_t i = 0; i < COUNT_OF(figures); i++)
        *figures[i] *= ms_per_unit;
    if (node)
        row.name = arena_format(&scene->frame->arena, "%s.%s", node->name, row.name);
    row.source = scene->pipeline->source->name;
    *frame_push(scene->frame, latencies) = row;
}

/* The window ends at the newest sample, so that a tracker read seldom keeps its last figures. */
static struct tracker_row add_tracker(const struct scene *scene, const struct node *node,
                                      const struct tracker *tracker)
{
    const struct sample *newest = series_before(&tracker->samples, scene->window.to);
    const nanos end = newest ? newest->time : scene->window.to;
    const struct distribution seen = series_distribution(
        &tracker->samples, (struct period){end - (scene->window.to - scene->window.from), end});

    if (tracker->ms_per_unit > 0 && !scene->pipeline->stale) {
        const bool has_own_name = tracker->series_name != NULL;
        struct latency_row row =
            latency_row_of(has_own_name ? tracker->series_name : tracker->name, NULL, &seen);

        row.age_ms = newest ? age_ms(scene, newest->time) : NAN;
        add_latency(scene, has_own_name ? NULL : node, row, tracker->ms_per_unit);
    }
    return (struct tracker_row){
        .name = tracker->name,
        .unit = tracker->unit,
        .current = tracker->current,
        .avg = tracker->has_statistics ? tracker->avg : seen.mean,
        .std = tracker->has_statistics ? tracker->std : seen.std,
        .min = tracker->has_statistics ? tracker->min : seen.min,
        .max = tracker->has_statistics ? tracker->max : seen.max,
        .p50 = seen.p50,
        .p95 = seen.p95,
        .p99 = seen.p99,
        .sampled_at = wall_time(scene, tracker->current_at),
    };
}

/* One of durations is a latency row. Any other has no place there, and stands as a tracker. */
static void add_histogram(const struct scene *scene, const struct histogram *histogram,
                          struct stage_row *row)
{
    const struct histogram_figures seen = histogram_measure(histogram, scene->window);

    if (histogram->ms_per_unit == 0 && !histogram->is_summary)
        *arena_push(&scene->frame->arena, &row->trackers) = (struct tracker_row){
            .name = histogram->name,
            .unit = histogram->unit,
            .current = NAN,
            .avg = seen.mean,
            .std = NAN,
            .min = NAN,
            .max = NAN,
            .p50 = seen.p50,
            .p95 = seen.p95,
            .p99 = seen.p99,
            .sampled_at = wall_time(scene, seen.time),
        };
    if (histogram->ms_per_unit > 0 && !scene->pipeline->stale)
        add_latency(scene, NULL,
                    (struct latency_row){
                        .name = histogram->name,
                        .count = seen.count,
                        .min_ms = seen.min,
                        .mean_ms = seen.mean,
                        .std_ms = NAN,
                        .p50_ms = seen.p50,
                        .p90_ms = seen.p90,
                        .p95_ms = seen.p95,
                        .p99_ms = seen.p99,
                        .max_ms = seen.max,
                        .age_ms = age_ms(scene, seen.time),
                        .estimate = !histogram->is_summary,
                    },
                    histogram->ms_per_unit);
}

/* Its deepest finding, if it has any. */
static const char *state_of(const struct scene *scene, const struct node *node)
{
    const struct subject subject = subject_of_node(scene->pipeline, node);

    if (scene->pipeline->stale || node->retired)
        return "stale";
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (findings_hold(&scene->model->findings, kind, subject))
            return finding_kind_name(kind);
    return node->standing.is_held_up ? "blocked" : NULL;
}

static void add_node(const struct scene *scene, const struct node *node)
{
    const struct link *input = node->standing.fullest_input;
    const bool is_counted = input && input->unit == UNIT_ITEMS;
    const struct link *shown = input || node->inputs.count == 0 ? input : node->inputs.items[0];
    struct stage_row row = {
        .name = node->name,
        .source = scene->pipeline->source->name,
        .state = state_of(scene, node),
        .cpu_user_percent = node->cpu.user,
        .cpu_system_percent = node->cpu.system,
        .input_full = is_counted ? node->standing.most_stock : NAN,
        .input_frames = is_counted ? input->capacity : NAN,
        .drops_per_second = node->drop_rate,
        .pid = node->pid > 0 ? node->pid : -1,
        .tid = node->tid > 0 ? node->tid : -1,
        .busy_percent = 100 * node->shares.busy,
        .blocked_percent = 100 * node->shares.blocked,
        .starved_percent = 100 * node->shares.starved,
        .rate_hz = node->rate_hz,
        .bytes_per_second = node->bytes_per_second,
        .input_state = shown ? link_level_names[shown->level] : NULL,
        .activity = node->sets_pace ? "sets the pace" : node->occupation.text,
    };

    arena_array_reserve(&scene->frame->arena, &row.trackers, node->trackers.count);
    for (size_t i = 0; i < node->trackers.count; i++)
        row.trackers.items[row.trackers.count++] =
            add_tracker(scene, node, map_at(&node->trackers, i));
    for (size_t i = 0; i < node->histograms.count; i++)
        add_histogram(scene, map_at(&node->histograms, i), &row);
    *frame_push(scene->frame, stages) = row;
}

static void add_link(const struct scene *scene, const struct link *link)
{
    const struct pipeline *pipeline = scene->pipeline;
    struct arena *arena = &scene->frame->arena;
    /* Nothing is known of what has arrived since the reading. */
    const double age = link->arrived == LONG_AGO || pipeline->snapshot_at
                           ? NAN
                           : fmax(0, to_ms(pipeline->read_at - link->arrived));
    struct buffer_row row = {
        .name = link->name,
        .source = pipeline->source->name,
        .type = link->type,
        .full_frames = link->unit == UNIT_ITEMS ? link->fill : NAN,
        .frames = link->unit == UNIT_ITEMS ? link->capacity : NAN,
        .age_ms = age,
        .snapshot = pipeline->snapshot_at != 0,
        .state = link_level_names[link->level],
        .rate_hz = link->rate_hz,
        .bytes_per_second = link->bytes_per_second,
        .queued_bytes = link->unit == UNIT_BYTES ? link->fill : NAN,
    };

    for (size_t i = 0; i < link->writers.count; i++)
        *arena_push(arena, &row.producers) = link->writers.items[i].node->name;
    for (size_t i = 0; i < link->readers.count; i++)
        *arena_push(arena, &row.consumers) = link->readers.items[i].node->name;
    *frame_push(scene->frame, buffers) = row;
}

void pipeline_snapshot(const struct model *model, const struct pipeline *pipeline,
                       struct period window, struct frame *frame)
{
    const struct scene scene = {model, pipeline, window, frame};

    for (size_t i = 0; i < pipeline->nodes.count; i++)
        add_node(&scene, map_at(&pipeline->nodes, i));
    for (size_t i = 0; i < pipeline->links.count; i++)
        add_link(&scene, map_at(&pipeline->links, i));
}
