#include "kotekan_rig.h"

#include "analysis/live/analysis.h"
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
    make_next_frame(&rig->model, &rig->frame);
    return rig->frame;
}
