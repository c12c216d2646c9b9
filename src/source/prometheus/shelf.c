#include "source/prometheus/shelf.h"

#include "model/snapshot.h"

enum {
    MAPPED_TRACKERS = 5 /* as many as a map gives a stage, so that joining copies no row */
};

struct shelf *shelf_create(const struct clock *clock, const struct source_state *source,
                           nanos window)
{
    struct shelf *shelf = xmalloc(sizeof *shelf);

    model_init(&shelf->model, clock, window);
    shelf->pipeline =
        pipeline_add(&shelf->model, source_state_add(&shelf->model, source->type, source->name));
    shelf->pipeline->spare_trackers = MAPPED_TRACKERS;
    return shelf;
}

void shelf_free(struct shelf *shelf)
{
    if (shelf)
        model_free(&shelf->model);
    free(shelf);
}

static double slowness(const struct latency_row *row)
{
    return fmax(fmax(row->p99_ms, row->mean_ms), -1);
}

static int slowest_first(const void *left, const void *right)
{
    return (slowness(left) < slowness(right)) - (slowness(left) > slowness(right));
}

static void own_tracker(struct arena *arena, struct tracker_row *tracker)
{
    tracker->name = arena_strdup(arena, tracker->name);
    tracker->unit = tracker->unit && *tracker->unit ? arena_strdup(arena, tracker->unit) : "";
}

static void own_names(struct frame *frame, const char *source)
{
    struct arena *arena = &frame->arena;

    source = arena_strdup(arena, source);
    for (size_t i = 0; i < frame->stages.count; i++) {
        struct stage_row *stage = &frame->stages.items[i];

        stage->name = arena_strdup(arena, stage->name);
        stage->source = source;
        for (size_t j = 0; j < stage->trackers.count; j++)
            own_tracker(arena, &stage->trackers.items[j]);
    }
    for (size_t i = 0; i < frame->latencies.count; i++) {
        frame->latencies.items[i].name = arena_strdup(arena, frame->latencies.items[i].name);
        frame->latencies.items[i].source = source;
    }
}

struct frame *shelf_rows(struct shelf *shelf, nanos time, nanos wall_offset, size_t most_rows,
                         size_t *cut)
{
    struct frame *frame = frame_create();

    shelf->model.now = time;
    shelf->model.wall_offset = wall_offset;
    pipeline_mark_read(shelf->pipeline, time);
    pipeline_snapshot(&shelf->model, shelf->pipeline, model_window(&shelf->model), frame);
    if (frame->latencies.count > most_rows)
        qsort(frame->latencies.items, frame->latencies.count, sizeof *frame->latencies.items,
              slowest_first);

    *cut = frame->stages.count + frame->latencies.count;
    frame->stages.count = size_min(frame->stages.count, most_rows);
    frame->latencies.count = size_min(frame->latencies.count, most_rows);
    *cut -= frame->stages.count + frame->latencies.count;
    own_names(frame, shelf->pipeline->source->name);
    return frame;
}

static void prepend_trackers(struct arena *arena, struct stage_row *to,
                             const struct stage_row *from)
{
    const size_t added = from->trackers.count;

    arena_array_reserve(arena, &to->trackers, to->trackers.count + added);
    memmove(to->trackers.items + added, to->trackers.items,
            to->trackers.count * sizeof *to->trackers.items);
    to->trackers.count += added;
    for (size_t i = 0; i < added; i++) {
        to->trackers.items[i] = from->trackers.items[i];
        own_tracker(arena, &to->trackers.items[i]);
    }
}

void shelf_join(const struct shelf *shelf, struct frame *rows, const struct pipeline *mapped)
{
    struct frame *own = frame_create();
    struct map by_name = {0};

    pipeline_snapshot(&shelf->model, mapped, model_window(&shelf->model), own);
    for (size_t i = 0; i < own->stages.count; i++)
        if (own->stages.items[i].trackers.count > 0)
            map_put_text(&by_name, own->stages.items[i].name, &own->stages.items[i]);
    for (size_t i = 0; i < rows->stages.count; i++) {
        const struct stage_row *namesake = map_get_text(&by_name, rows->stages.items[i].name);

        if (namesake)
            prepend_trackers(&rows->arena, &rows->stages.items[i], namesake);
    }
    map_free(&by_name, NULL);
    frame_release(own);
}
