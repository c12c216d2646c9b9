/* Threads that miss their cycles, and what most of the misses have in common. */
#include "analysis/cycles/cycles.h"
#include "analysis/cycles/pacing.h"
#include "analysis/cycles/thread_rules.h"
#include "analysis/live/beneath/throttle_rules.h"
#include "base/number.h"
#include "model/threads/late_cycle_words.h"

#define SHORTEST_RESPITE (3 * SECOND) /* without a miss, after which a run of them is over */
#define SHORTEST_HALT (2 * SECOND)
#define LONGEST_HALT (30 * SECOND) /* after which it is taken to be idle by design */
#define LEAST_LOST_SHARE 0.02
#define LEAST_SHARE_OF_HICCUPS 0.1
/* Shares of the expected rate at which falling short begins and ends. */
#define SHORT_BELOW 0.85
#define MET_ABOVE 0.92

enum {
    FEWEST_MISSES = 3,
    GROUP_LIMIT = 16,
    FULL_PERCENT = 75, /* of each core, over one frame */
};

struct misses {
    size_t count, stalls;
    nanos first, last, lost;
    double share; /* of the time */

    /* The cause that cost most. */
    struct miss_group {
        const struct late_cycle *worst;
        size_t count;
        nanos lost;
    } top;
};

static const struct {
    enum finding_kind kind;
    bool is_of_process; /* other rules make this kind, of the process */
} causes[DELAY_KIND_COUNT] = {
    [DELAY_COMPUTING] = {FINDING_CPU_BOUND},   [DELAY_CORE] = {FINDING_CPU_CONTENTION, true},
    [DELAY_LOCK] = {FINDING_LOCK_WAIT},        [DELAY_STAGE] = {FINDING_KIND_COUNT},
    [DELAY_IO] = {FINDING_BLOCKED, true},      [DELAY_SLEEP] = {FINDING_BOTTLENECK},
    [DELAY_STOPPED] = {FINDING_BLOCKED, true},
};

static void add_to_group(struct miss_group *group, const struct late_cycle *cycle)
{
    const struct late_cycle *worst = group->worst;

    group->count++;
    group->lost += cycle->delay;
    if (!worst || cycle->vantage > worst->vantage ||
        (cycle->vantage == worst->vantage && cycle->delay > worst->delay))
        group->worst = cycle;
}

static bool is_of_group(const struct miss_group *group, const struct late_cycle *cycle)
{
    return !group->worst || (group->worst->cause.tid == cycle->cause.tid &&
                             group->worst->cause.kind == cycle->cause.kind);
}

static bool is_hiccup(const struct late_cycle *cycle)
{
    return cycle->cause.other == IDLE_THREAD || cycle->cause.other == HYPERVISOR;
}

static struct misses tally_misses(const struct model *model, const struct thread_log *log,
                                  bool with_hiccups)
{
    const nanos from = nanos_max(model->now - TALLIED_SPAN, model->started);
    struct miss_group groups[GROUP_LIMIT] = {{0}}, *const end = groups + GROUP_LIMIT;
    struct misses misses = {0};

    for (size_t i = ring_first_after(&log->late_cycles, from); i < log->late_cycles.count; i++) {
        const struct late_cycle *cycle = late_cycle_at(log, i);
        struct miss_group *group = groups;

        if (!cycle->is_miss || (!with_hiccups && is_hiccup(cycle)))
            continue;
        misses.first = misses.count++ ? misses.first : cycle->start;
        misses.last = cycle->end;
        misses.lost += cycle->delay;
        misses.stalls += is_stall(cycle->delay, cycle->period);
        while (group < end && !is_of_group(group, cycle))
            group++;
        if (group < end)
            add_to_group(group, cycle);
        if (group < end && group->lost > misses.top.lost)
            misses.top = *group;
    }
    misses.share =
        fmin(1, (double)misses.lost / (double)nanos_max(model->now - from, TALLIED_SPAN / 2));
    return misses;
}

/* A single long sleep may be the thread's own choice. */
static bool is_a_freeze(const struct late_cycle *cycle)
{
    return cycle->delay >= SHORTEST_FREEZE && is_long_pause(cycle->delay, cycle->period) &&
           cycle->cause.kind != DELAY_SLEEP;
}

static bool is_a_run(const struct thread_log *log, const struct misses *misses, nanos now)
{
    const struct late_cycle *worst = misses->top.worst;

    if (misses->count < FEWEST_MISSES && misses->stalls < FEWEST_STALLS)
        return worst && is_a_freeze(worst) && now - worst->end <= SHORTEST_RESPITE;

    const nanos spacing = (misses->last - misses->first) / (nanos)(misses->count - 1);
    return (misses->share >= LEAST_LOST_SHARE || log->is_real_time) &&
           now - misses->last <= nanos_max(SHORTEST_RESPITE, spacing * 3 / 2);
}

/* Its count is 0 if there is none. Any virtual machine has some hiccups, so only many count. */
static struct misses find_run(const struct model *model, const struct thread_log *log)
{
    struct misses misses = tally_misses(model, log, true);

    if (misses.share < LEAST_SHARE_OF_HICCUPS)
        misses = tally_misses(model, log, false);
    return is_a_run(log, &misses, model->now) ? misses : (struct misses){0};
}

/* Only a real-time process can keep a core for long. Of equals, its CPU time is nearest the loss.
 */
static double unlikeness(const struct process *process, double share)
{
    return fabs(process->row.cpu_percent - 100 * share) +
           (process->row.kernel_priority < 0 ? 0 : 100);
}

/* An ordinary process gives way within milliseconds, unless it wants the core for much longer. */
static bool can_account_for(const struct process_row *process, double share, nanos delay)
{
    const double least_share = process->kernel_priority < 0 ? 0 : fmin(0.5, 2 * to_seconds(delay));

    return process->cpu_percent >= 100 * fmax(share / 2, least_share);
}

/* Without wakes, it is the likeliest of the processes that were last on that core. */
static const struct process *guess_intruder(const struct model *model,
                                            const struct thread_log *victim, double share,
                                            nanos delay)
{
    const struct process *likeliest = NULL;

    for (size_t i = 0; i < model->processes.count; i++) {
        const struct process *process = map_at(&model->processes, i);

        if (process->row.core == victim->core && process->row.pid != victim->pid &&
            can_account_for(&process->row, share, delay) &&
            (!likeliest || unlikeness(process, share) < unlikeness(likeliest, share)))
            likeliest = process;
    }
    return likeliest;
}

static bool is_inversion(const struct thread_logs *threads, const struct late_cycle *cycle)
{
    const struct thread_log *waiter = thread_log_find(threads, cycle->cause.tid);
    const struct thread_log *holder = thread_log_find(threads, cycle->holder.tid);

    return waiter && holder && waiter->is_real_time && !holder->is_real_time &&
           cycle->holder.kind == DELAY_CORE;
}

/* Then the finding about the quota is the cause, whoever had the core meanwhile. */
static bool is_throttled(const struct model *model, const struct thread_log *log)
{
    const struct process *process = process_find(model, log->pid);

    return process && process->inspection && throttled_percent(model, process) > 0;
}

static bool fills_its_cores(const struct model *model, const struct thread_log *log)
{
    const struct process *process = process_find(model, log->pid);

    return process && log->cores > 0 && process->row.cpu_percent >= FULL_PERCENT * log->cores;
}

/* Whether another rule has better evidence of what lies behind that cycle. */
static bool is_told_elsewhere(const struct model *model, const struct thread_log *log,
                              const struct thread_log *culprit, const struct stint *cause)
{
    switch (cause->kind) {
    case DELAY_CORE:
        return is_throttled(model, culprit);
    case DELAY_SLEEP: /* by the pipe between the two */
        return culprit->pid != log->pid;
    case DELAY_LOCK: /* it waits for workers that can go no faster */
        return cause->other == NO_THREAD && fills_its_cores(model, culprit);
    default:
        return cause->kind == DELAY_STAGE;
    }
}

/* `victim` is NULL if the cycles were the culprit's own. */
static void add_tally(const struct misses *misses, const struct thread_log *victim,
                      struct strbuf *text)
{
    const struct late_cycle *worst = misses->top.worst;

    strbuf_format(text, ", for %s%s%.0f ms, in ", misses->count > 1 ? "up to " : "",
                  worst->vantage == VANTAGE_SAMPLES ? "about " : "", to_ms(worst->delay));
    if (misses->count > 1)
        strbuf_format(text, "%zu of %s %zu late cycles", misses->top.count, victim ? "the" : "its",
                      misses->count);
    else
        strbuf_add_text(text, "a single cycle");
    if (victim)
        strbuf_format(text, " of %s", victim->label);
}

static bool is_wait_for_a_peer(const struct thread_log *log, const struct late_cycle *cycle)
{
    return cycle->cause.kind == DELAY_IO && cycle->vantage != VANTAGE_SAMPLES &&
           log->spells.count > 0 &&
           spell_at(log, spell_index_at(log, cycle->cause.start))->phase == PHASE_WAITING;
}

static void claim_cause(const struct model *model, const struct thread_log *log,
                        const struct misses *misses, struct findings *findings)
{
    const struct thread_logs *threads = &model->threads;
    const struct late_cycle *worst = misses->top.worst;
    const struct thread_log *culprit = thread_log_find(threads, worst->cause.tid);
    struct strbuf text = {0};

    /* What delayed only one cycle of several is not their cause. */
    if (!culprit || is_told_elsewhere(model, log, culprit, &worst->cause) ||
        (misses->top.count == 1 && !is_a_freeze(worst)))
        return;

    struct claim claim = claim_on_thread(culprit, causes[worst->cause.kind].kind);
    const double share = misses->share * (double)misses->top.lost / (double)misses->lost;
    const struct process *intruder =
        worst->cause.kind == DELAY_CORE && worst->vantage != VANTAGE_WAKES && !is_hiccup(worst)
            ? guess_intruder(model, culprit, share, worst->delay)
            : NULL;

    if (causes[worst->cause.kind].is_of_process)
        claim.subject = subject_of_process(culprit->process, culprit->pid);
    claim.since = misses->first;
    claim.severity = 100 * share * (intruder ? 2 : 1) + (culprit == log);
    claim.share = misses->share;
    claim.is_own = !causes[worst->cause.kind].is_of_process;
    claim.culprit_pid = intruder ? intruder->row.pid : thread_pid(threads, worst->cause.other);
    late_cycle_add_cause(threads, worst, &text);
    if (intruder)
        strbuf_format(&text, ", probably behind %s (pid %d, %.0f%% CPU)", intruder->row.name,
                      intruder->row.pid, intruder->row.cpu_percent);
    add_tally(misses, culprit == log ? NULL : log, &text);
    if (worst->cause.kind == DELAY_COMPUTING)
        claim.advice =
            "profile those bursts; a garbage collector, a cache rebuild or a log flush is usual";
    if (worst->cause.kind == DELAY_SLEEP)
        claim.advice = "look for a sleep, a timeout or a blocking call within its cycle";
    if (is_wait_for_a_peer(culprit, worst))
        claim.advice = "look at the other end of the socket or pipe, or at the device";
    if (is_hiccup(worst))
        claim.advice = "look at the core's idle states, or at the load on the hypervisor";
    if (is_inversion(threads, worst)) {
        strbuf_add_text(&text, "; this is a priority inversion, as only the waiter is real-time");
        claim.advice =
            "give the mutex priority inheritance (PTHREAD_PRIO_INHERIT), or share no lock";
    }
    findings_claim(findings, &claim, "%s", strbuf_text(&text));
    strbuf_free(&text);
}

static void claim_misses(const struct model *model, const struct thread_log *log,
                         const struct misses *misses, struct findings *findings)
{
    const struct late_cycle *worst = misses->top.worst;
    const struct thread_log *culprit = thread_log_find(&model->threads, worst->cause.tid);
    struct claim claim = claim_on_thread(log, FINDING_LATE);
    struct strbuf cause = {0};

    claim.since = misses->first;
    claim.severity = claim.share = misses->share;
    /* Its words name the cause, unless that lies behind another stage. */
    claim.is_own =
        worst->cause.kind != DELAY_STAGE ||
        (worst->cause.other > 0 && !thread_log_find(&model->threads, worst->cause.other));
    if (culprit && culprit->source)
        claim.at = subject_of_thread(culprit);
    late_cycle_add_cause(&model->threads, worst, &cause);
    findings_claim(findings, &claim,
                   "%s is late, and loses %.0f%% of its time; %zu of %zu late cycles: %s",
                   log->label, fmax(1, 100 * misses->share), misses->top.count, misses->count,
                   strbuf_text(&cause));
    strbuf_free(&cause);
}

/* The start of the chain of wakes that leads to the thread, as far as it is known. */
static const struct thread_log *pace_setter(const struct thread_logs *threads,
                                            const struct thread_log *log)
{
    for (size_t steps = 0; steps < threads->logs.count; steps++) {
        const struct thread_log *pacer = thread_log_find(threads, log->rhythm.pacer);

        if (!pacer)
            break;
        log = pacer;
    }
    return log;
}

/* A thread that mostly waits cannot have more cycles than turns. */
static double most_cycles(const struct thread_log *log)
{
    const struct thread_habit *habit = &log->habit;

    if (!isnan(log->rate_hz))
        return log->rate_hz;
    return to_seconds(habit->span) * log->expected_hz >= FEWEST_MISSES &&
                   habit->running + habit->queued < 0.5
               ? habit->turn_rate
               : NAN;
}

static void check_rate(const struct model *model, const struct thread_log *log,
                       struct findings *findings)
{
    struct claim claim = claim_on_thread(log, FINDING_LATE);
    const double least =
        findings_hold(findings, claim.kind, claim.subject) ? MET_ABOVE : SHORT_BELOW;
    const double hz = most_cycles(log);
    char rate[NUMBER_TEXT_SIZE];

    if (!(hz < least * log->expected_hz))
        return;

    const struct thread_log *pacer = pace_setter(&model->threads, log);
    number_any(rate, hz, 4);
    claim.severity = claim.share = 1 - hz / log->expected_hz;
    claim.confirm = SECOND;
    if (pacer->source)
        claim.at = subject_of_thread(pacer);
    findings_claim(findings, &claim, "%s is late: it runs at %s%s of %g Hz", log->label,
                   isnan(log->rate_hz) && hz > 0 ? "no more than " : "", rate, log->expected_hz);
    if (!pacing_is_own(&model->threads, pacer))
        return;

    struct claim cause = claim_on_thread(pacer, FINDING_BOTTLENECK);
    cause.share = claim.share;
    cause.confirm = claim.confirm;
    cause.is_own = true;
    cause.advice = "shorten its sleep, or make it sleep until a fixed time";
    findings_claim(
        findings, &cause,
        "%s sets too slow a pace, %s of %g Hz: it mostly sleeps, and waits for no other thread",
        pacer->label, rate, log->expected_hz);
}

/* A cycle is judged when it ends, and this one may never. */
static void check_halt(const struct model *model, const struct thread_log *log,
                       struct findings *findings)
{
    const struct cycle_progress *progress = &log->cycles;
    const nanos halted = log->traced_until - progress->start, period = log->rhythm.period;
    struct claim claim = claim_on_thread(log, FINDING_LATE);
    char span[TIME_TEXT_SIZE];

    if (period == 0 || log->pool || !progress->start || !log->rhythm.keeps_time ||
        halted < nanos_max(SHORTEST_HALT, 10 * period) || halted > LONGEST_HALT ||
        progress->start < model->last_gap)
        return;
    claim.since = progress->start + period;
    claim.severity = claim.share = 1;
    findings_claim(findings, &claim,
                   "%s is late: it has finished no cycle for %s, after keeping to %.3g Hz",
                   log->label, time_format_span(span, halted), 1 / to_seconds(period));
}

/* A daemon's cycles are traced only to explain what its messages or frames already show. */
static bool has_trouble_to_explain(const struct findings *findings, int pid)
{
    for (size_t i = 0; i < findings->open.count; i++) {
        const struct finding *finding = map_at(&findings->open, i);
        const struct claim *claim = &finding->latest.claim;

        if (finding->confirmed && claim->subject.pid == pid &&
            !subject_is_process(&claim->subject) &&
            finding_types[claim->kind].tier != TIER_BACKGROUND)
            return true;
    }
    return false;
}

void late_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->threads.logs.count; i++) {
        const struct thread_log *log = thread_log_at(&model->threads, i);
        const struct misses misses = find_run(model, log);
        const bool is_run = misses.count > 0;

        if (is_run && (!log->is_aside || has_trouble_to_explain(findings, log->pid)))
            claim_cause(model, log, &misses, findings);
        if (log->is_aside)
            continue;
        if (is_run)
            claim_misses(model, log, &misses, findings);
        else
            check_rate(model, log, findings);
        check_halt(model, log, findings);
    }
}
