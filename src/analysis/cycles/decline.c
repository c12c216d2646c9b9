#include "analysis/cycles/decline.h"

#include "analysis/cycles/pacing.h"
#include "analysis/cycles/thread_rules.h"

#define LEAST_TURN_RATE 8.0 /* a second; with fewer, the count of one window is too rough */
#define REGULAR_SPREAD 2.0  /* between the windows, since other load adds turns */
/* Shares of the usual rate. */
#define LOW_BELOW 0.4
#define LOW_UNTIL 0.6
#define STOPPED_BELOW 0.05

#define TIME_TO_CONFIRM (1800 * MILLISECOND)
#define NEW_PACE_AFTER (30 * SECOND)
#define ENDED_WITHIN (2 * SECOND) /* of a fall, for the end of a thread to be its cause */

static void learn(struct thread_log *log)
{
    struct usual_pace *usual = &log->usual;
    double least = INFINITY, most = 0;

    for (size_t i = 0; i < PACE_WINDOWS; i++) {
        least = fmin(least, usual->windows[i]);
        most = fmax(most, usual->windows[i]);
    }
    if (!log->is_steady || least < LEAST_TURN_RATE || most > REGULAR_SPREAD * least)
        return;
    usual->turn_rate = least;
    usual->rest = log->habit.usual_rest;
}

void decline_follow(struct thread_log *log)
{
    const struct glance *newest = ring_newest(&log->glances), last = log->usual.last;
    struct usual_pace *usual = &log->usual;

    usual->last = *newest;
    if (!last.time || newest->time <= last.time)
        return;

    const nanos span = newest->time - last.time;
    const double rate = (uint32_t)(newest->turns - last.turns) / to_seconds(span);
    /* A thread that is kept busy takes few turns too, and has other rules. */
    const bool is_busy = 2 * (newest->ran - last.ran + newest->waited - last.waited) > span;

    memmove(usual->windows + 1, usual->windows, (PACE_WINDOWS - 1) * sizeof *usual->windows);
    usual->windows[0] = rate;
    if (is_busy || rate >= (usual->low_since ? LOW_UNTIL : LOW_BELOW) * usual->turn_rate)
        usual->low_since = 0;
    else if (!usual->low_since)
        usual->low_since = last.time;
    if (usual->low_since && newest->time - usual->low_since > NEW_PACE_AFTER)
        *usual = (struct usual_pace){0};
    if (!usual->low_since)
        learn(log);
}

bool decline_has_lasted(const struct thread_log *log, nanos now)
{
    return log->usual.low_since && now - log->usual.low_since >= TIME_TO_CONFIRM;
}

static struct claim claim_of_decline(const struct thread_log *log, enum finding_kind kind)
{
    struct claim claim = claim_on_thread(log, kind);

    claim.since = log->usual.low_since;
    claim.severity = claim.share = fmax(0, 1 - log->habit.turn_rate / log->usual.turn_rate);
    claim.is_own = kind != FINDING_LATE;
    return claim;
}

static void check_ended_sibling(const struct thread_logs *threads, const struct thread_log *log,
                                struct findings *findings)
{
    for (size_t i = 0; i < threads->strangers.count; i++) {
        const struct stranger *ended = map_at(&threads->strangers, i);
        struct claim claim = claim_of_decline(log, FINDING_PROCESS_DOWN);

        if (ended->pid != log->pid || !ended->worked_until ||
            llabs(ended->worked_until - claim.since) > ENDED_WITHIN)
            continue;
        claim.subject = subject_of_process(ended->name, log->pid);
        claim.since = nanos_min(claim.since, ended->worked_until);
        claim.advice = "look in the program's log for what ended that thread";
        findings_claim(findings, &claim,
                       "%s has ended, while the other threads go on; %s has slowed since",
                       ended->name, log->label);
    }
}

static void check_decline(const struct model *model, const struct thread_log *log,
                          struct findings *findings)
{
    const struct thread_habit *habit = &log->habit;
    const bool has_stopped = habit->turn_rate < STOPPED_BELOW * log->usual.turn_rate;
    const struct claim late = claim_of_decline(log, FINDING_LATE);

    if (has_stopped)
        findings_claim(findings, &late, "%s has all but stopped, after running %.0f times a second",
                       log->label, log->usual.turn_rate);
    else
        findings_claim(findings, &late, "%s has slowed: it runs %.1f times a second, after %.0f",
                       log->label, habit->turn_rate, log->usual.turn_rate);
    check_ended_sibling(&model->threads, log, findings);
}

void decline_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->threads.logs.count; i++) {
        const struct thread_log *log = thread_log_at(&model->threads, i);

        if (!log->is_aside && !log->pool && !pacing_has_working_fellow(&model->threads, log) &&
            decline_has_lasted(log, model->now) && log->usual.low_since > model->last_gap)
            check_decline(model, log, findings);
    }
}
