/* What a map leaves unseen of a service that reports on itself. */
#include "analysis/live/coverage/progress.h"
#include "analysis/live/rules.h"

enum {
    FEWEST_READINGS = 4
};

static void cover_stage(const struct model *model, const struct pipeline *pipeline,
                        const struct node *node, struct frame *frame)
{
    const struct link *meter = node_meter(node);
    struct coverage_row gap = {node->name, "its progress", .is_essential = true,
                               .is_early = pipeline->readings < FEWEST_READINGS};

    if (model_expected_hz(model, node->name, NAN) > 0 && !(meter && meter->unit == UNIT_ITEMS)) {
        gap.what = "its rate";
        gap.remedy = "give it an out line in a map";
        coverage_unchecked(frame, gap, "no metric is known to count its items");
    } else if (node->load.doubt) {
        gap.what = "its queue";
        gap.remedy = pipeline->blindness.remedy;
        coverage_unchecked(frame, gap, "%s", node->load.doubt);
    } else if (meter && !node->load.is_on_demand && !link_shows_progress(model, meter)) {
        gap.remedy = "see what feeds it, or mark it on-demand in a map";
        coverage_unchecked(frame, gap, "no %s pass through it", node->load.items);
    }
}

static bool can_show_trouble(const struct node *node)
{
    return node->loss.unit || (node->inputs.count > 0 && !isnan(node->inputs.items[0]->fill));
}

static void cover_endpoint(const struct model *model, const struct pipeline *pipeline,
                           struct frame *frame)
{
    const char *source = pipeline->source->name;
    bool shows_trouble = false;

    if (pipeline->map_slip)
        coverage_unchecked(
            frame,
            (struct coverage_row){source, "its map", .is_essential = pipeline->is_slip_plain}, "%s",
            pipeline->map_slip);
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        const struct node *node = map_at(&pipeline->nodes, i);

        cover_stage(model, pipeline, node, frame);
        shows_trouble |= can_show_trouble(node) && node_shows_progress(model, node);
    }
    if (pipeline->is_guess)
        coverage_unchecked(frame,
                           (struct coverage_row){source, "what its metrics mean",
                                                 .remedy = pipeline->blindness.remedy,
                                                 .is_essential = !shows_trouble},
                           "its stages are a guess from their names%s",
                           shows_trouble ? "" : ", and none that moves has a queue or drops");
}

void load_coverage(const struct model *model, struct frame *frame)
{
    for (size_t i = 0; i < model->pipelines.count; i++)
        if (!model->pipelines.items[i]->stale &&
            strcmp(model->pipelines.items[i]->source->type, SOURCE_PROMETHEUS) == 0)
            cover_endpoint(model, model->pipelines.items[i], frame);
}
