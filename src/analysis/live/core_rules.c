/* Processes that wait for a core, and what has it instead. */
#include "analysis/live/beneath/throttle_rules.h"
#include "analysis/live/process_claims.h"
#include "analysis/live/rules.h"
#include "base/text.h"

enum {
    FULL_CORE_PERCENT = 85,
    NOTABLE_PERCENT = 10,       /* of a core, for interrupts or the hypervisor */
    USUAL_THREADS_PER_CORE = 2, /* at most, in a pool that is sized by the cores */
};

static const double waiting_percent[] = {25, 15};

static const struct core_row *find_core(const struct model *model, int id)
{
    const struct system_row *system = &model->machine.row;

    return (size_t)id < system->cores.count ? &system->cores.items[id] : NULL;
}

/* Stages put on one core wake together and take turns, which is fine while it has room. */
static bool shares_by_design(const struct model *model, const struct process *process)
{
    const struct contention *contention = &process->inspection->contention;
    const struct core_row *core = find_core(model, contention->core);

    return core && core->busy_percent < FULL_CORE_PERCENT &&
           process_is_managed(model, process->row.pid) &&
           process_is_managed(model, contention->rivals.largest.pid);
}

static void blame_own_threads(struct strbuf *text, struct claim *claim,
                              const struct contention *contention, double percent)
{
    const struct rival *rival = &contention->rivals.largest;
    const int cores = contention->allowed_cores;

    if (rival->count == 1)
        strbuf_format(text, ", behind its own thread %s (%.0f%% CPU)", rival->name, percent);
    else
        strbuf_format(text,
                      ", behind %d of its own threads (%.0f%% CPU), of which %s is the busiest",
                      rival->count, percent, rival->name);
    if (cores > 0 && contention->eager_threads > cores) {
        strbuf_format(text, ": it has %d busy threads for %d core%s", contention->eager_threads,
                      cores, plural((uint64_t)cores));
        claim->advice = "run no more busy threads than it has cores, or allow it more cores";
    }
    if (cores > 0 && contention->eager_threads > USUAL_THREADS_PER_CORE * cores) {
        claim->is_own = true;
        claim->thread = 0;
    }
}

static void blame_largest(struct strbuf *text, struct claim *claim,
                          const struct contention *contention)
{
    const struct rival *rival = &contention->rivals.largest;
    const double percent = rival->percent * contention->rivals.core_count;

    claim->culprit_pid = rival->pid;
    if (rival->kind == RIVAL_OWN_THREAD) {
        blame_own_threads(text, claim, contention, percent);
    } else if (rival->kind == RIVAL_CHILDREN) {
        strbuf_format(text, ", behind the short-lived children of %s (pid %d, %.0f%% CPU)",
                      rival->name, rival->pid, percent);
        claim->advice = "have that parent start fewer processes, or move it to another core";
    } else if (rival->count > 1) {
        strbuf_format(text, ", behind %s (pid %d and %d more of that name, %.0f%% CPU)",
                      rival->name, rival->pid, rival->count - 1, percent);
    } else {
        strbuf_format(text, ", behind %s (pid %d, %.0f%% CPU)", rival->name, rival->pid, percent);
    }
}

static void tell_unaccounted(struct strbuf *text, struct claim *claim,
                             const struct contention *contention, const struct core_row *core)
{
    const double seen = contention->rivals.percent;
    const double unseen =
        core ? core->busy_percent - contention->running_percent - seen - core->irq_percent : NAN;

    if (seen > 0)
        strbuf_format(text, ", but the other processes there take only %.0f%%", seen);
    else
        strbuf_add_text(text, ", but no other process is listed there");
    if (contention_is_explained_by(contention, unseen)) {
        strbuf_format(text, "; %.0f%% goes to something that I cannot see", unseen);
        claim->advice = "look from the host, as root: the rival may be in another container";
    } else {
        strbuf_add_text(text, "; the rest of the wait is unaccounted for");
        claim->advice = "record who runs on that core, with perf sched record";
    }
}

/* Returns whether what it names is big enough to account for the wait. */
static bool add_rivals(struct strbuf *text, struct claim *claim,
                       const struct contention *contention, const struct core_row *core)
{
    const struct rivals *rivals = &contention->rivals;
    const double irq = core && core->irq_percent >= NOTABLE_PERCENT ? core->irq_percent : 0;
    const double steal = core && core->steal_percent >= NOTABLE_PERCENT ? core->steal_percent : 0;
    const bool explained = contention_is_explained_by(contention, rivals->percent + irq + steal);

    if (contention_is_explained_by(contention, rivals->largest.percent))
        blame_largest(text, claim, contention);
    else if (contention_is_explained_by(contention, rivals->percent))
        strbuf_format(text, ", behind %d others (%.0f%% CPU in all), none of which stands out",
                      rivals->count, rivals->percent * rivals->core_count);
    else if (!explained)
        tell_unaccounted(text, claim, contention, core);
    if (irq > 0)
        strbuf_format(text, "; interrupts take %.0f%% of that core", irq);
    if (steal > 0)
        strbuf_format(text, "; the hypervisor takes %.0f%% of that core", steal);
    return explained;
}

static void judge_contention(const struct model *model, const struct process *process,
                             struct findings *findings)
{
    const double throttled = throttled_percent(model, process);
    const bool is_watched = process_is_judged(process);
    struct contention contention = process->inspection->contention;
    struct claim claim = claim_on(process, FINDING_CPU_CONTENTION, contention.since);
    struct strbuf text = {0};

    /* Nobody asked about this one, and a job that never rests has no deadline to miss. */
    if (!is_watched && !contention.is_urgent && !contention.has_rested)
        return;
    /* The kernel counts time under a quota as waiting, too. */
    contention.sustained_percent -= throttled;
    contention.percent = fmax(contention.percent - throttled, 0);
    if (!claim_reaches(findings, &claim, contention.sustained_percent, waiting_percent) ||
        shares_by_design(model, process))
        return;
    claim.share = contention.sustained_percent / 100;
    claim.thread = contention.tid;
    claim.is_background |= contention.is_background || (!is_watched && !contention.is_urgent);
    add_who(&text, process, contention.tid, contention.thread);
    strbuf_format(&text, " waits for core %d (%.0f%% of the time)", contention.core,
                  contention.percent);

    const bool explained =
        add_rivals(&text, &claim, &contention, find_core(model, contention.core));

    claim.severity =
        contention.sustained_percent * (explained ? 2 : 1) * (claim.is_background ? 0.01 : 1);
    if (explained || throttled < contention.sustained_percent / 4)
        claim_text(findings, &claim, &text);
    strbuf_free(&text);
}

void core_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *process = model->watchlist.inspected.items[i];

        if (process->inspection->reasons & (INSPECT_WATCHED | INSPECT_WAITING | INSPECT_STAGE))
            judge_contention(model, process, findings);
    }
}
