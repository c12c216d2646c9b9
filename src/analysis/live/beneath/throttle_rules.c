#include "analysis/live/beneath/throttle_rules.h"

#include "analysis/live/process_claims.h"
#include "analysis/live/rules.h"

/* Real-time threads that take this much of their quota, over a second or two, run into it. */
#define SPENT_SHARE 0.9
#define LEAST_SLOWING 0.05

enum {
    NO_TIME_TO_SPARE_PERCENT = 85,
    NEARLY_HOT_BY = 10, /* degrees */
};

/* A quota stops a thread for tens of milliseconds on end, so a small share makes it late. */
static const double quota_lost_percent[] = {8, 4};
static const double real_time_lost_percent[] = {3, 1.5};

/* The kernel counts time under a quota as waiting for a core, if it counts that at all. */
static double lost_to_quota(const struct process *process, const struct cgroup *group)
{
    if (!group || process->inspection->contention.is_real_time)
        return 0;
    if (isnan(process->row.wait_percent))
        return process->row.cpu_percent > 0 ? group->throttling.lost_percent : 0;
    return fmin(group->throttling.lost_percent, process->inspection->contention.sustained_percent);
}

static const struct cgroup *quota_holder(const struct process *process)
{
    return group_most_throttled(membership_group(process->membership, CONTROLLER_CPU));
}

/* A group's budget lies within its parents', so its own is the tightest. */
static const struct cgroup *real_time_holder(const struct model *model,
                                             const struct process *process)
{
    const struct cgroup *group = membership_group(process->membership, CONTROLLER_CPU);

    return group && group->parent &&
                   quota_percent(&group->real_time_quota) <
                       fmin(quota_percent(&model->groups.real_time_quota), 100)
               ? group
               : NULL;
}

static const struct quota *real_time_quota(const struct model *model, const struct process *process)
{
    const struct cgroup *group = real_time_holder(model, process);

    return group ? &group->real_time_quota : &model->groups.real_time_quota;
}

/* The kernel keeps no count of this, so it is told from a budget that is used up. */
static double lost_to_real_time_quota(const struct model *model, const struct process *process)
{
    const struct contention *contention = &process->inspection->contention;
    const double allowed = quota_percent(real_time_quota(model, process));

    if (!contention->is_real_time || !(allowed < 100) ||
        contention->real_time_percent < SPENT_SHARE * allowed)
        return 0;
    return fmin(contention->sustained_percent, 100 - allowed);
}

double throttled_percent(const struct model *model, const struct process *process)
{
    return lost_to_quota(process, quota_holder(process)) + lost_to_real_time_quota(model, process);
}

static bool claim_loss(struct findings *findings, struct claim *claim, double lost,
                       const double levels[2])
{
    claim->share = lost / 100;
    claim->severity = lost;
    return claim_reaches(findings, claim, lost, levels);
}

static void judge_quota(const struct process *process, struct findings *findings)
{
    const struct cgroup *group = quota_holder(process);
    const double lost = lost_to_quota(process, group);
    struct claim claim = claim_on(process, FINDING_THROTTLED, group ? group->throttling.since : 0);
    struct strbuf text = {0};

    if (!group || !claim_loss(findings, &claim, lost, quota_lost_percent))
        return;
    /* One burst, as a program makes when it starts, uses up a period or two. */
    claim.confirm = 700 * MILLISECOND;
    strbuf_format(&text, "%s is throttled by the CPU quota of ", process->row.name);
    add_group(&text, group);
    strbuf_format(&text,
                  " (%g ms in every %g, or %.3g%% of a core): %.0f%% of periods are cut short, and "
                  "it loses %.0f%% of its time",
                  group->quota.allowed_ms, group->quota.period_ms, quota_percent(&group->quota),
                  group->throttling.cut_percent, lost);
    if (process->row.cpu_percent < group->cpu_percent / 2)
        strbuf_add_text(&text, "; others in the group use most of that quota");
    claim_text(findings, &claim, &text);
}

static void judge_real_time_quota(const struct model *model, const struct process *process,
                                  struct findings *findings)
{
    const struct contention *contention = &process->inspection->contention;
    const struct cgroup *group = real_time_holder(model, process);
    const struct quota *quota = real_time_quota(model, process);
    const double lost = lost_to_real_time_quota(model, process);
    struct claim claim = claim_on(process, FINDING_THROTTLED, contention->since);
    struct strbuf text = {0};

    if (!claim_loss(findings, &claim, lost, real_time_lost_percent))
        return;
    claim.advice = group ? "raise the group's cpu.rt_runtime_us, or make its threads sleep"
                         : "make the real-time threads on that core sleep, or raise "
                           "kernel.sched_rt_runtime_us";
    add_who(&text, process, contention->tid, contention->thread);
    strbuf_add_text(&text, " is throttled by the real-time budget of ");
    if (group)
        add_group(&text, group);
    else
        strbuf_add_text(&text, "the machine");
    strbuf_format(&text,
                  " (%g ms in every %g): real-time threads take %.0f%% of core %d, and it loses "
                  "%.0f%% of its time",
                  quota->allowed_ms, quota->period_ms, contention->real_time_percent,
                  contention->core, lost);
    claim_text(findings, &claim, &text);
}

static void add_slowness(const struct model *model, const struct slowdown *slowdown,
                         struct strbuf *text)
{
    const struct heat *heat = &model->machine.heat;

    if (isfinite(slowdown->mhz))
        strbuf_format(text, "%s at %.0f of %.0f MHz",
                      slowdown->is_capped ? "has its frequency capped" : "runs at a low frequency,",
                      slowdown->mhz, slowdown->top_mhz);
    if (slowdown->throttlings_per_second > 0)
        strbuf_format(text, "%sis under thermal throttling (%.0f times a second)",
                      isfinite(slowdown->mhz) ? " and " : "",
                      ceil(slowdown->throttlings_per_second));
    if (heat->sensor && heat->celsius >= heat->limit - NEARLY_HOT_BY)
        strbuf_format(text, "; %s is at %.0f C", heat->sensor, heat->celsius);
}

/* Many machines are capped for good, which matters only to a thread that has no time to spare. */
static void judge_speed(const struct model *model, const struct process *process,
                        struct findings *findings)
{
    const struct slowdown *slowdown = &process->inspection->around.slowdown;
    const double lost =
        fmax(1 - slowdown->mhz / slowdown->top_mhz, slowdown->throttled_percent / 100);
    struct claim claim = claim_on(process, FINDING_THROTTLED, slowdown->since);
    struct strbuf text = {0};

    if (!slowdown->since || lost < LEAST_SLOWING)
        return;
    claim.share = isnan(lost) ? 0 : fmin(lost, 1) * slowdown->running_percent / 100;
    claim.severity = 100 * claim.share;
    claim.thread = slowdown->tid;
    claim.is_background |= slowdown->running_percent < NO_TIME_TO_SPARE_PERCENT;
    claim.advice = slowdown->is_capped && !(slowdown->throttlings_per_second > 0)
                       ? "raise scaling_max_freq; if it falls again, it is heat or a power daemon"
                       : "check its cooling, its power supply and the cpufreq governor";
    strbuf_format(&text, "%s computes %.0f%% of the time on core %d, which ", process->row.name,
                  slowdown->running_percent, slowdown->core);
    add_slowness(model, slowdown, &text);
    claim_text(findings, &claim, &text);
}

void throttle_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *process = model->watchlist.inspected.items[i];

        if (!process_is_judged(process))
            continue;
        judge_quota(process, findings);
        judge_real_time_quota(model, process, findings);
        judge_speed(model, process, findings);
    }
}
