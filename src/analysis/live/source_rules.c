/* A source that was named, or was there, and does not answer. */
#include "analysis/live/rules.h"

static bool can_be_lost(const struct source_state *source)
{
    return strcmp(source->type, SOURCE_FILE) != 0 && strcmp(source->type, SOURCE_PROC) != 0;
}

static void claim_loss(const struct model *model, const struct source_state *source,
                       struct findings *findings)
{
    const struct pipeline *pipeline = pipeline_of(model, source);
    const bool was_there = source->available_at, is_bus = strcmp(source->type, SOURCE_BUS) == 0;
    /* A server that stops answering is given up on only after a while. */
    const nanos heard_at = pipeline && pipeline->readings
                               ? nanos_min(pipeline->read_at, source->available_at)
                               : source->available_at;

    findings_claim(findings,
                   &(struct claim){FINDING_SOURCE_LOST,
                                   {SUBJECT_SOURCE, source->name, source},
                                   .since = heard_at,
                                   .share = 1,
                                   .is_own = was_there,
                                   .is_background = !was_there},
                   "%s%s%s %s: %s", is_bus ? "the" : source->type, is_bus ? " " : " at ",
                   source->name, was_there ? "was lost" : "has not been reached", source->detail);
}

void source_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->sources.count; i++) {
        const struct source_state *source = model->sources.items[i];

        if (source->status == SOURCE_AVAILABLE || !can_be_lost(source))
            continue;
        if (source_is_lost(source) || (source->is_named && source->has_tried))
            claim_loss(model, source, findings);
        if (source_is_lost(source))
            findings_keep_unseen(findings, source);
    }
}
