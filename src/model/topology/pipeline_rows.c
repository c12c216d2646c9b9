/* The rows that pipelines give a frame. */
#include "model/model.h"
#include "model/topology/flow.h"

struct scene {
    const struct model *model;
    const struct pipeline *pipeline;
    struct period window;
    struct frame *frame;
};

static double known_or_nan(int count)
{
    return count < 0 ? NAN : (double)count;
}

static double age_ms(const struct scene *scene, nanos time)
{
    return time == LONG_AGO ? NAN : fmax(0, to_ms(scene->window.to - time));
}

static nanos wall_time(const struct scene *scene, nanos time)
{
    return time == LONG_AGO ? 0 : model_wall_time(scene->model, time);
}

static void add_latency(const struct scene *scene, const struct stage *stage,
                        struct latency_row row, double ms_per_unit)
{
    double *const figures[] = {&row.min_ms, &row.mean_ms, &row.std_ms, &row.p50_ms,
                               &row.p90_ms, &row.p95_ms,  &row.p99_ms, &row.max_ms};

    for (size_t i = 0; i < COUNT_OF(figures); i++)
        *figures[i] *= ms_per_unit;
    if (stage)
        row.name = arena_format(&scene->frame->arena, "%s.%s", stage->name, row.name);
    row.source = scene->pipeline->source->name;
    *frame_push(scene->frame, latencies) = row;
}

/* The window ends at the newest sample, so that a tracker read seldom keeps its last figures. */
static struct tracker_row add_tracker(const struct scene *scene, const struct stage *stage,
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
        add_latency(scene, has_own_name ? NULL : stage, row, tracker->ms_per_unit);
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

static const char *state_of(const struct scene *scene, const struct stage *stage)
{
    static const enum finding_kind gravest_first[] = {FINDING_HUNG, FINDING_BOTTLENECK,
                                                      FINDING_DROPPING, FINDING_STARVED};

    if (scene->pipeline->stale || stage->retired)
        return "stale";
    for (size_t i = 0; i < COUNT_OF(gravest_first); i++)
        if (findings_hold(&scene->model->findings, gravest_first[i], scene->pipeline->source->name,
                          stage->name))
            return finding_kind_names[gravest_first[i]];
    return flow_is_blocked(scene->pipeline, stage) ? "blocked" : NULL;
}

static void add_stage(const struct scene *scene, const struct stage *stage)
{
    const struct buffer *input = stage->flow.input;
    struct stage_row row = {
        .name = stage->name,
        .source = scene->pipeline->source->name,
        .state = state_of(scene, stage),
        .cpu_user_percent = stage->cpu.user,
        .cpu_system_percent = stage->cpu.system,
        .input_full = input ? (double)stage->flow.backlog : NAN,
        .input_frames = input ? (double)input->frames : NAN,
        .drops_per_second = stage->drop_rate,
    };

    arena_array_reserve(&scene->frame->arena, &row.trackers, stage->trackers.count);
    for (size_t i = 0; i < stage->trackers.count; i++)
        row.trackers.items[row.trackers.count++] =
            add_tracker(scene, stage, map_at(&stage->trackers, i));
    for (size_t i = 0; i < stage->histograms.count; i++)
        add_histogram(scene, map_at(&stage->histograms, i), &row);
    *frame_push(scene->frame, stages) = row;
}

static void add_buffer(const struct scene *scene, const struct buffer *buffer)
{
    struct arena *arena = &scene->frame->arena;
    /* Nothing is known of what has arrived since the reading. */
    const double age = buffer->arrived == LONG_AGO || scene->pipeline->snapshot
                           ? NAN
                           : fmax(0, to_ms(buffer->read_at - buffer->arrived));
    struct buffer_row row = {
        .name = buffer->name,
        .source = scene->pipeline->source->name,
        .type = buffer->type,
        .full_frames = known_or_nan(buffer->full),
        .frames = known_or_nan(buffer->frames),
        .age_ms = age,
        .snapshot = scene->pipeline->snapshot,
    };

    for (size_t i = 0; i < buffer->producers.count; i++)
        *arena_push(arena, &row.producers) = buffer->producers.items[i].stage->name;
    for (size_t i = 0; i < buffer->consumers.count; i++)
        *arena_push(arena, &row.consumers) = buffer->consumers.items[i].stage->name;
    *frame_push(scene->frame, buffers) = row;
}

void pipelines_snapshot(const struct model *model, struct period window, struct frame *frame)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];
        const struct scene scene = {model, pipeline, window, frame};

        for (size_t j = 0; j < pipeline->stages.count; j++)
            add_stage(&scene, map_at(&pipeline->stages, j));
        for (size_t j = 0; j < pipeline->buffers.count; j++)
            add_buffer(&scene, map_at(&pipeline->buffers, j));
    }
}
