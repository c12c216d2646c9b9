/* A thread that computes all the time, queues for an interpreter, or never gets through its queue.
 */
#include "analysis/cycles/decline.h"
#include "analysis/cycles/habit.h"
#include "analysis/cycles/pacing.h"
#include "analysis/cycles/thread_rules.h"
#include "base/number.h"
#include "base/strbuf.h"

#define SUSTAINED (2500 * MILLISECOND)
#define FALLEN_TO 0.9 /* of its earlier rate */
#define LEAST_RESTS_PER_SECOND 2
/* A loop that asks the kernel again and again spends this much of its time there. */
#define POLLING_SYSTEM_SHARE 0.4
#define LEAST_INTERPRETER_WAIT 0.25
#define LEAST_INTERPRETER_TURNS 50 /* a second */

/* The threads of one process. */
struct crew {
    const struct thread_logs *threads;
    const struct node *process; /* its node; NULL if it has none */
    int pid;
    double running, queued;
    int cores;
    const struct thread_log *busiest;
    bool has_pacer; /* one of them rests on a timer, and is not itself in trouble */
};

static struct crew crew_of(const struct model *model, int pid)
{
    struct crew crew = {&model->threads, process_node(model, pid, NULL), pid};

    for (size_t i = 0; i < crew.threads->logs.count; i++) {
        const struct thread_log *log = thread_log_at(crew.threads, i);

        if (log->pid != pid || log->habit.span == 0)
            continue;
        crew.running += log->habit.running;
        crew.queued += log->habit.queued;
        crew.cores = log->cores > crew.cores ? log->cores : crew.cores;
        crew.has_pacer |= pacing_rests_on_a_timer(log) && log->habit.turns_per_second >= 1;
        if (!crew.busiest || log->habit.running > crew.busiest->habit.running)
            crew.busiest = log;
    }
    return crew;
}

static bool has_inner_port(const port_list *ports)
{
    for (size_t i = 0; i < ports->count; i++)
        if (!ports->items[i].node->is_outsider)
            return true;
    return false;
}

/* Then the pipes say which process holds the others up, and being busy is no fault by itself. */
static bool is_in_a_pipeline(const struct node *process)
{
    for (size_t i = 0; process && i < process->inputs.count; i++)
        if (has_inner_port(&process->inputs.items[i]->writers))
            return true;
    for (size_t i = 0; process && i < process->outputs.count; i++)
        if (has_inner_port(&process->outputs.items[i]->readers))
            return true;
    return false;
}

/* A thread that rests now and then has work to do. One that never does may be spinning for it. */
static bool may_poll_by_design(const struct crew *crew, const struct thread_log *log)
{
    return log->rests_per_second < LEAST_RESTS_PER_SECOND && !log->is_fed &&
           !(log->expected_hz > 0) &&
           (crew->has_pacer || log->system_share >= POLLING_SYSTEM_SHARE) &&
           !pacing_has_unpaced_thread(crew->threads, crew->pid);
}

static void add_rate(const struct thread_log *log, struct strbuf *text)
{
    char rate[NUMBER_TEXT_SIZE];

    if (log->rate_hz > 0)
        strbuf_format(text, ", at %s Hz", number_any(rate, log->rate_hz, 4));
}

static void claim_text(struct findings *findings, struct claim claim, double share,
                       struct strbuf *text)
{
    claim.severity = 100 * share;
    claim.share = share;
    claim.is_own = true;
    findings_claim(findings, &claim, "%s", strbuf_text(text));
    strbuf_free(text);
}

static bool check_computing(const struct crew *crew, const struct thread_log *log, nanos now,
                            struct findings *findings)
{
    const struct thread_habit *habit = &log->habit;
    struct claim claim = claim_on_thread(log, FINDING_CPU_BOUND);
    struct strbuf text = {0};

    /* One that is mostly queued lacks a core, which is another rule's finding. */
    if (!habit->busy_since || now - habit->busy_since < SUSTAINED ||
        habit->running < habit->queued || log->is_minor || may_poll_by_design(crew, log))
        return false;
    claim.since = habit->busy_since;
    strbuf_format(&text, "%s computes %.0f%% of the time", log->label, 100 * habit->running);
    if (habit->queued >= 0.05)
        strbuf_format(&text, ", and waits for a core %.0f%%", 100 * habit->queued);
    add_rate(log, &text);
    strbuf_format(&text, ": %s can go no faster", log->pool ? "a thread of it" : "one thread");
    claim_text(findings, claim, habit->running + habit->queued, &text);
    return true;
}

static const struct thread_log *interpreter_rival(const struct crew *crew,
                                                  const struct thread_log *log)
{
    const struct thread_log *rival = NULL;

    for (size_t i = 0; i < crew->threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(crew->threads, i);

        if (other != log && other->pid == log->pid &&
            other->habit.usual_rest == POSTURE_TIMED_WAIT &&
            other->habit.usual_address == log->habit.usual_address &&
            (!rival || other->habit.running > rival->habit.running))
            rival = other;
    }
    return rival;
}

/* Its threads add up to one core, and wait in turn on one futex with a short timeout. */
static bool check_interpreter(const struct crew *crew, struct findings *findings)
{
    const struct thread_log *log = crew->busiest;
    const double waiting = log->habit.postures[POSTURE_TIMED_WAIT];
    struct claim claim = claim_on_thread(log, FINDING_LOCK_WAIT);
    struct strbuf text = {0};

    if (fabs(crew->running - 1) > 1 - SATURATED_SHARE || waiting < LEAST_INTERPRETER_WAIT ||
        log->habit.running + log->habit.queued + waiting < SATURATED_SHARE ||
        log->habit.usual_rest != POSTURE_TIMED_WAIT ||
        log->rests_per_second < LEAST_INTERPRETER_TURNS)
        return false;

    const struct thread_log *rival = interpreter_rival(crew, log);
    if (!rival)
        return false;
    claim.confirm = SECOND;
    claim.advice = "only one thread runs at a time: use processes, or code that releases the lock";
    strbuf_format(&text,
                  "%s waits %.0f%% of the time for a lock that %s needs too, so together they use "
                  "one core; it looks like an interpreter's",
                  log->label, 100 * waiting, rival->label);
    claim_text(findings, claim, waiting, &text);
    return true;
}

static void check_all_cores(const struct crew *crew, struct findings *findings)
{
    const struct thread_log *log = crew->busiest;
    struct claim claim = claim_on_thread(log, FINDING_CPU_BOUND);
    struct strbuf text = {0};

    if (crew->running < SATURATED_SHARE * crew->cores || crew->cores == 0 ||
        log->habit.running > SATURATED_SHARE)
        return;
    claim.confirm = SECOND;
    strbuf_format(&text, "%s is the busiest thread of %s, which fills %s (%.0f%% CPU)", log->label,
                  log->process, crew->cores > 1 ? "all of its cores" : "its one core",
                  100 * crew->running);
    claim_text(findings, claim, 1, &text);
}

/* A wait for input that has a timeout looks like a sleep once no input comes. */
static bool may_time_out(const struct thread_log *log)
{
    const enum posture rest = log->usual.turn_rate > 0 ? log->usual.rest : log->habit.usual_rest;

    return rest == POSTURE_TIMED_WAIT && log->habit.postures[POSTURE_TIMED_WAIT] >= 0.5;
}

/* It used to wait for input without a timeout, and has slowed since it took to sleeping instead. */
static bool sleeps_instead(const struct thread_log *log, nanos now)
{
    const double *postures = log->habit.postures;

    return decline_has_lasted(log, now) && log->habit.turn_rate >= 1 &&
           (log->usual.rest == POSTURE_PEER_WAIT || log->usual.rest == POSTURE_READING) &&
           postures[POSTURE_SLEEPING] + postures[POSTURE_TIMED_WAIT] >= SATURATED_SHARE;
}

/* What shows that a thread which always sleeps has input waiting, and does not just set the pace.
 */
static bool add_sign_of_backlog(const struct thread_logs *threads, const struct thread_log *log,
                                struct strbuf *text)
{
    const struct thread_log *neighbours[2];

    if (log->is_fed && log->habit.postures[POSTURE_SLEEPING] >= 0.5)
        strbuf_add_text(text, "it never finds its queue empty");
    else if (log->rate_hz < FALLEN_TO * log->fed_hz && !may_time_out(log))
        strbuf_format(text, "it no longer waits for input, as it did at %.3g Hz", log->fed_hz);
    else if (log->vantage == VANTAGE_WAKES && pacing_is_overloaded_worker(threads, log))
        strbuf_add_text(text, "it never waits for an item, as the other workers do");
    else if (!log->rhythm.keeps_time && pacing_find_neighbours(threads, log, neighbours))
        strbuf_format(text, "%s and %s %s for it while it waits for neither", neighbours[0]->label,
                      neighbours[1]->label,
                      log->vantage == VANTAGE_WAKES ? "wait" : "seem to wait");
    return text->length > 0;
}

static void check_sleeping(const struct thread_logs *threads, const struct thread_log *log,
                           nanos now, struct findings *findings)
{
    const double *postures = log->habit.postures;
    struct claim claim = claim_on_thread(log, FINDING_BOTTLENECK);
    struct strbuf text = {0}, sign = {0};

    if (log->vantage == VANTAGE_SAMPLES && sleeps_instead(log, now)) {
        strbuf_add_text(&sign, "it has slowed and no longer waits for input");
        claim.since = log->usual.low_since;
    } else if (pacing_is_own(threads, log) && add_sign_of_backlog(threads, log, &sign)) {
        claim.confirm = 3 * SECOND / 2;
    } else {
        return;
    }
    claim.advice = "look for a delay, a timeout or a limit on its rate";
    strbuf_format(&text, "%s is the bottleneck", log->label);
    add_rate(log, &text);
    strbuf_format(&text, ": %s, and it sleeps %.0f%% of the time", strbuf_text(&sign),
                  100 * (postures[POSTURE_SLEEPING] + postures[POSTURE_TIMED_WAIT]));
    claim_text(findings, claim, 1, &text);
    strbuf_free(&sign);
}

static void check_crew(const struct model *model, int pid, struct findings *findings)
{
    const struct crew crew = crew_of(model, pid);
    bool has_culprit = false;

    if (!crew.busiest || is_in_a_pipeline(crew.process))
        return;
    for (size_t i = 0; i < crew.threads->logs.count; i++) {
        const struct thread_log *log = thread_log_at(crew.threads, i);

        if (log->pid == pid && !log->is_aside) {
            has_culprit |= check_computing(&crew, log, model->now, findings);
            check_sleeping(crew.threads, log, model->now, findings);
        }
    }
    if (!has_culprit && !crew.busiest->is_aside && !check_interpreter(&crew, findings))
        check_all_cores(&crew, findings);
}

void saturation_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->threads.logs.count; i++) {
        const struct thread_log *log = thread_log_at(&model->threads, i);

        if (log->tid == log->pid)
            check_crew(model, log->pid, findings);
    }
}
