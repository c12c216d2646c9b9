#include "kotekan_rig.h"

#include "analysis/live/analysis.h"
#include "output/frame/frame_copy.h"
#include "source/kotekan/kotekan.h"
#include "support.h"

void rig_open(struct kotekan_rig *rig, double unix_ms)
{
    *rig =
        (struct kotekan_rig){.clock = manual_clock_at(1000 * SECOND, (nanos)unix_ms * MILLISECOND)};
    model_init(&rig->model, &rig->clock.clock, 10 * SECOND);
    server_init(&rig->server, &rig->model, source_state_add(&rig->model, SOURCE_KOTEKAN, "node:1"),
                SECOND, 1);
}

void rig_close(struct kotekan_rig *rig)
{
    frame_release(rig->frame);
    server_free(&rig->server);
    model_free(&rig->model);
}

void rig_pass(struct kotekan_rig *rig, nanos time)
{
    rig->clock.now += time;
    model_set_time(&rig->model, &rig->clock.clock);
}

void rig_reply(struct kotekan_rig *rig, enum endpoint endpoint, const char *body)
{
    char *text = xstrdup(body);

    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    server_receive(&rig->server, &rig->model, endpoint,
                   &(struct http_reply){.status = 200, .body = text, .length = strlen(text)});
    analysis_follow(&rig->model);
    free(text);
}

const struct frame *rig_frame(struct kotekan_rig *rig)
{
    struct model *model = &rig->model;

    analysis_begin_round(model);
    analysis_end_round(model);

    struct frame *frame =
        analysis_frame(model, model_window(model), (struct period){model->last_frame, model->now});
    model->last_frame = model->now;
    frame_release(rig->frame);
    rig->frame = frame_clone(frame);
    frame_release(frame);
    return rig->frame;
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
