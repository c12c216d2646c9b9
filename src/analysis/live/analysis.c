#include "analysis/live/analysis.h"

#include "analysis/cycles/thread_rules.h"
#include "analysis/cycles/threads.h"
#include "analysis/live/causes.h"
#include "analysis/live/flow/backpressure.h"
#include "analysis/live/ranking.h"
#include "analysis/live/rules.h"
#include "model/snapshot.h"

// clang-format off
static rule *const rules[] = {
    stall_rule,
    service_rules,
    alert_rule,
    node_rules,
    process_rules,
    core_rules,
    throttle_rules,
    limit_rules,
    socket_rules,
    machine_rules,
    late_rules,
    saturation_rules,
    decline_rules,
    deadlock_rules,
    source_rules,
};

static coverage_rule *const coverage_rules[] = {
    load_coverage,
    source_coverage,
    named_coverage,
    thread_coverage,
    beneath_coverage,
};
// clang-format on

void analysis_follow(struct model *model)
{
    threads_follow(model);
    for (size_t i = 0; i < model->pipelines.count; i++)
        backpressure_follow(model->pipelines.items[i], model);
}

void analysis_begin_round(struct model *model)
{
    analysis_follow(model);
    source_states_follow(model);
    findings_begin_round(&model->findings, model->now);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i](model, &model->findings);
}

void analysis_end_round(struct model *model)
{
    findings_end_round(&model->findings);
    causes_find(model, &model->findings);
}

struct frame *analysis_frame(const struct model *model, struct period window, struct period news)
{
    struct frame *frame = model_snapshot(model, window, news);

    for (size_t i = 0; i < COUNT_OF(coverage_rules); i++)
        coverage_rules[i](model, frame);
    findings_rank(frame);
    return frame;
}
