#include "source/prometheus/shelf.h"

#include "model/snapshot.h"

struct shelf *shelf_create(const struct clock *clock, const struct source_state *source,
                           nanos window)
{
    struct shelf *shelf = xmalloc(sizeof *shelf);

    model_init(&shelf->model, clock, window);
    shelf->pipeline =
        pipeline_add(&shelf->model, source_state_add(&shelf->model, source->type, source->name));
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

static void own_names(struct frame *frame, const char *source)
{
    struct arena *arena = &frame->arena;

    source = arena_strdup(arena, source);
    for (size_t i = 0; i < frame->stages.count; i++) {
        struct stage_row *stage = &frame->stages.items[i];

        stage->name = arena_strdup(arena, stage->name);
        stage->source = source;
        for (size_t j = 0; j < stage->trackers.count; j++) {
            struct tracker_row *tracker = &stage->trackers.items[j];

            tracker->name = arena_strdup(arena, tracker->name);
            tracker->unit =
                tracker->unit && *tracker->unit ? arena_strdup(arena, tracker->unit) : "";
        }
    }
    for (size_t i = 0; i < frame->latencies.count; i++) {
        frame->latencies.items[i].name = arena_strdup(arena, frame->latencies.items[i].name);
        frame->latencies.items[i].source = source;
    }
}

const struct frame *shelf_rows(struct shelf *shelf, nanos time, nanos wall_offset, size_t most_rows,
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
