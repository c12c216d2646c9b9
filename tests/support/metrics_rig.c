#include "metrics_rig.h"

#include "base/text.h"
#include "support.h"

void metrics_rig_open(struct metrics_rig *rig, const char *map)
{
    const char *path = map ? store_text(scratch_path("own.map"), map) : NULL;
    struct model *model = &rig->base.model;
    struct error error;

    rig_open(&rig->base, 1.8e12);
    source_state_set(model->sources.items[0], SOURCE_UNAVAILABLE, "unused");
    if (!atlas_open(&rig->atlas, &path, map != NULL, &error))
        fail_msg("%s", error.text);

    struct source_state *state = source_state_add(model, SOURCE_PROMETHEUS, "service:1");
    state->is_named = true;
    rig->exporter =
        (struct exporter){pipeline_add(model, state), state, &rig->atlas, NULL, SIZE_MAX};
}

void metrics_rig_close(struct metrics_rig *rig)
{
    exporter_free(&rig->exporter);
    rig_close(&rig->base);
    atlas_free(&rig->atlas);
}

bool metrics_rig_read(struct metrics_rig *rig, const char *content_type, const char *text,
                      size_t length)
{
    const struct model *model = &rig->base.model;
    struct strbuf body = {0};

    strbuf_add(&body, text, length);
    rig_pass(&rig->base, SECOND);
    exporter_take(&rig->exporter, body, content_type);
    exporter_digest(&rig->exporter, model->now, model->wall_offset, 100);

    const bool was_read = exporter_publish(&rig->exporter);
    rig_frame(&rig->base);
    return was_read;
}

static void run_round(struct metrics_rig *rig, const char *text)
{
    const double seconds = to_seconds(rig->base.model.now - rig->base.model.started) + 1;
    struct strbuf body = {0};

    for (const char *at = text; *at; at++) {
        char *end = NULL;
        const double rate = *at >= '0' && *at <= '9' ? strtod(at, &end) : 0;

        if (end && text_starts_with(end, "/s")) {
            strbuf_format(&body, "%.15g", rate * seconds);
            at = end + 1;
        } else if (*at == '\f') {
            exporter_take(&rig->exporter, body, "");
            body = (struct strbuf){0};
        } else {
            strbuf_add(&body, *at == '\'' ? "\"" : at, 1);
        }
    }
    if (!metrics_rig_read(rig, "", strbuf_text(&body), body.length))
        fail_msg("%s", rig->exporter.error.text);
    strbuf_free(&body);
}

const struct frame *metrics_rig_run(struct metrics_rig *rig, int rounds, const char *text)
{
    while (rounds-- > 0)
        run_round(rig, text);
    return rig->base.frame;
}
