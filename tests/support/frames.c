#include "frames.h"

#include "analysis/live/analysis.h"
#include "output/frame/frame_copy.h"
#include "support.h"

void make_next_frame(struct model *model, const struct frame **frame)
{
    analysis_begin_round(model);
    analysis_end_round(model);

    struct frame *borrowing =
        analysis_frame(model, model_window(model), (struct period){model->last_frame, model->now});

    frame_release(*frame);
    *frame = frame_clone(borrowing);
    frame_release(borrowing);
    model->last_frame = model->now;
}

/* For rows that begin with their name. */
static const void *row_named(const void *rows, size_t count, size_t size, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        const char *const *row = (const void *)((const char *)rows + i * size);

        if (strcmp(*row, name) == 0)
            return row;
    }
    fail_msg("no row is named %s", name);
    abort();
}

#define ROW_NAMED(list, name) row_named((list).items, (list).count, sizeof *(list).items, name)

const struct stage_row *stage_named(const struct frame *frame, const char *name)
{
    return ROW_NAMED(frame->stages, name);
}

const struct tracker_row *tracker_named(const struct frame *frame, const char *stage,
                                        const char *name)
{
    const struct stage_row *row = stage_named(frame, stage);

    return ROW_NAMED(row->trackers, name);
}

const struct buffer_row *buffer_named(const struct frame *frame, const char *name)
{
    return ROW_NAMED(frame->buffers, name);
}

const struct latency_row *latency_named(const struct frame *frame, const char *name)
{
    return ROW_NAMED(frame->latencies, name);
}
