/* Threads that wait for one another's locks, and processes in which no thread is left to wake any.
 */
#include "analysis/cycles/thread_rules.h"
#include "base/strbuf.h"

#define STUCK_AFTER (2 * SECOND)
#define ADVICE "take a stack trace of every thread, and see in which order each takes its locks"

static bool is_stuck(const struct thread_log *log, nanos now)
{
    const struct glance *newest = ring_newest(&log->glances);

    return newest && log->habit.moved_at && now - log->habit.moved_at >= STUCK_AFTER &&
           newest->posture >= POSTURE_PEER_WAIT && newest->posture <= POSTURE_JOINING;
}

static const struct thread_log *holder_of(const struct thread_logs *threads,
                                          const struct thread_log *log, nanos now)
{
    return log->lock_holder > 0 && is_stuck(log, now) ? thread_log_find(threads, log->lock_holder)
                                                      : NULL;
}

/* The lowest tid of the ring of waits that the thread leads into; 0 if it leads into none. */
static int ring_leader(const struct thread_logs *threads, const struct thread_log *log, nanos now)
{
    for (size_t steps = 0; log && steps < threads->logs.count; steps++)
        log = holder_of(threads, log, now);
    if (!log || !holder_of(threads, log, now))
        return 0;

    int lowest = log->tid;
    for (const struct thread_log *next = holder_of(threads, log, now); next != log;
         next = holder_of(threads, next, now))
        lowest = next->tid < lowest ? next->tid : lowest;
    return lowest;
}

static struct claim claim_of_wait(const struct thread_log *log, enum finding_kind kind, nanos now)
{
    struct claim claim = claim_on_thread(log, kind);

    claim.since = log->habit.moved_at;
    claim.severity = to_seconds(now - claim.since);
    claim.share = 1;
    claim.is_own = true;
    return claim;
}

static void claim_ring(const struct thread_logs *threads, const struct thread_log *first, nanos now,
                       struct findings *findings)
{
    struct claim claim = claim_of_wait(first, FINDING_HUNG, now);
    const struct thread_log *log = first;
    struct strbuf text = {0};

    claim.advice = ADVICE;
    do {
        const struct thread_log *holder = holder_of(threads, log, now);

        strbuf_format(&text, "%s%s waits for a lock that %s holds", log == first ? "" : ", and ",
                      log->label, holder == log ? "it itself" : holder->label);
        log = holder;
    } while (log != first);
    findings_claim(findings, &claim, "%s is hung in a deadlock: %s", first->label,
                   strbuf_text(&text));
    strbuf_free(&text);
}

/* The idle workers of a pool can be parked on a mutex by design. */
static bool is_kept_from_work(const struct thread_log *log)
{
    return log->habit.has_moved && !log->pool &&
           (log->rhythm.period > 0 || log->habit.usual_rest != POSTURE_MUTEX_WAIT);
}

/* Returns whether it is in a deadlock, or waits for a thread that is. */
static bool check_mutex(const struct thread_logs *threads, const struct thread_log *log, nanos now,
                        struct findings *findings)
{
    const struct thread_log *holder = holder_of(threads, log, now);
    const int leader = holder ? ring_leader(threads, log, now) : 0;
    const struct claim claim = claim_of_wait(log, FINDING_LOCK_WAIT, now);
    char span[TIME_TEXT_SIZE];

    if (leader == log->tid)
        claim_ring(threads, log, now, findings);
    else if (holder && !leader && is_kept_from_work(log))
        findings_claim(findings, &claim, "%s has waited %s for a lock that %s holds", log->label,
                       time_format_span(span, now - claim.since), holder->label);
    return leader != 0;
}

static void check_event_loop(const struct thread_log *log, nanos now, struct findings *findings)
{
    const struct claim claim = claim_of_wait(log, FINDING_HUNG, now);
    char span[TIME_TEXT_SIZE];

    if (log->habit.is_event_loop && !log->is_aside && log->lock_holder == 0 &&
        ((const struct glance *)ring_newest(&log->glances))->posture != POSTURE_JOINING)
        findings_claim(findings, &claim,
                       "%s is hung: it has waited %s for another thread, outside its event loop",
                       log->label, time_format_span(span, now - claim.since));
}

static void check_process(const struct model *model, int pid, struct findings *findings)
{
    const struct thread_logs *threads = &model->threads;
    const struct process *process = process_find(model, pid);
    const struct thread_log *last = NULL;
    bool has_ring = false;
    int stuck = 0;
    char span[TIME_TEXT_SIZE];

    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *log = thread_log_at(threads, i);

        if (log->pid != pid || !is_stuck(log, model->now))
            continue;
        stuck++;
        check_event_loop(log, model->now, findings);
        has_ring |= check_mutex(threads, log, model->now, findings);
        if (!last || last->tid == pid || log->habit.moved_at > last->habit.moved_at)
            last = log;
    }
    if (has_ring || stuck < 2 || !process || stuck != process->row.thread_count)
        return;

    struct claim claim = claim_of_wait(last, FINDING_HUNG, model->now);
    claim.advice = ADVICE;
    findings_claim(findings, &claim,
                   "%s is hung in a deadlock: for %s, all %d threads of %s have waited for one "
                   "another, with no timeout",
                   last->label, time_format_span(span, model->now - claim.since), stuck,
                   last->process);
}

void deadlock_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->threads.logs.count; i++) {
        const struct thread_log *log = thread_log_at(&model->threads, i);

        if (log->tid == log->pid)
            check_process(model, log->pid, findings);
    }
}
