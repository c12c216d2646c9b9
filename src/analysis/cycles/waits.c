#include "analysis/cycles/waits.h"

#include "analysis/cycles/stalls.h"

/* How long a woken thread can take to reach an idle core. */
#define WAKE_LATENCY (250 * MICROSECOND)
/* The most work that a waker does between its own wake and this one, or after this one. */
#define HANDOVER_WORK (300 * MICROSECOND)

#define SHORTEST_THEFT (2 * MILLISECOND)
#define LONGEST_TICK (10 * MILLISECOND)

enum {
    HANDOVER_SPELLS = 8,
    INTERPRETER_TRIES = 200,
    FEWEST_TRIES_IN_A_RUN = 3,
};

/* How long the thread ran between `time` and its nearest wait, forward (1) or back (-1). */
static nanos work_until_wait(const struct thread_log *log, size_t index, nanos time, int way)
{
    nanos work = 0;

    for (int seen = 0; index < log->spells.count && seen < HANDOVER_SPELLS;
         index += (size_t)way, seen++) {
        const struct spell *spell = spell_at(log, index);
        const nanos from = way > 0 ? nanos_max(spell->start, time) : spell->start;
        const nanos to = way > 0 ? spell_end(log, index) : nanos_min(spell_end(log, index), time);

        if (spell->phase == PHASE_WAITING)
            return work;
        if (spell->phase == PHASE_RUNNING)
            work += nanos_max(0, to - from);
    }
    return NEVER;
}

nanos work_before(const struct thread_log *log, size_t index)
{
    nanos work = 0;

    while (index-- > 0 && spell_at(log, index)->phase != PHASE_WAITING)
        work += spell_at(log, index)->phase == PHASE_RUNNING ? spell_length(log, index) : 0;
    return work;
}

/* The thread's last run in the period; SIZE_MAX if it had none. */
static size_t last_run_in(const struct thread_log *log, struct period period)
{
    for (size_t i = spell_index_at(log, period.to); i < log->spells.count; i--) {
        if (spell_end(log, i) < period.from || spell_at(log, i)->start > period.to)
            break;
        if (spell_at(log, i)->phase == PHASE_RUNNING)
            return i;
    }
    return SIZE_MAX;
}

static bool share_a_period(const struct thread_log *a, const struct thread_log *b)
{
    return 50 * llabs(a->rhythm.period - b->rhythm.period) < a->rhythm.period;
}

/* A thread that began an ordinary cycle after `time` has held no lock since then. */
static bool has_rested_since(const struct thread_log *log, size_t index, nanos time)
{
    while (index > 0 && spell_at(log, index)->phase != PHASE_WAITING)
        index--;
    return spell_end(log, index) > time && 5 * spell_length(log, index) <= 6 * log->rhythm.rest;
}

/* When the thread that ended the wait must have been running. */
static struct period wake_period(const struct thread_log *log, size_t index)
{
    const bool is_queued =
        index + 1 < log->spells.count && spell_at(log, index + 1)->phase == PHASE_QUEUED;

    return (struct period){spell_end(log, index) - WAKE_LATENCY, spell_end(log, index + is_queued)};
}

bool is_ended_by_pacer(const struct thread_logs *threads, const struct thread_log *log,
                       size_t index)
{
    const int waker = spell_at(log, index)->other;
    const struct thread_log *pacer = thread_log_find(threads, log->rhythm.pacer);
    const struct period period = wake_period(log, index);

    if (waker != UNKNOWN_THREAD || !pacer)
        return waker > 0 && waker == log->rhythm.pacer;

    const size_t run = last_run_in(pacer, period);
    return run != SIZE_MAX && work_until_wait(pacer, run, period.to, 1) <= HANDOVER_WORK;
}

static int guess_waker(const struct thread_logs *threads, const struct thread_log *log,
                       size_t index)
{
    const struct rhythm *rhythm = &log->rhythm;
    const struct period period = wake_period(log, index);
    const bool may_be_rest = work_before(log, index) >= rhythm->least_last_work;
    nanos latest = LONG_AGO;
    int waker = NO_THREAD;

    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i);
        const size_t run = other == log ? SIZE_MAX : last_run_in(other, period);

        if (run == SIZE_MAX)
            continue;
        if (may_be_rest && other->tid == rhythm->pacer)
            return other->tid;
        /* The other stages of its chain come and go at this moment whatever it waits for. */
        if (!may_be_rest && other->tid != rhythm->partner && share_a_period(log, other) &&
            (other->tid == rhythm->pacer ||
             has_rested_since(other, run, spell_at(log, index)->start)))
            continue;
        if (spell_end(other, run) > latest &&
            (work_until_wait(other, run, period.to, 1) <= HANDOVER_WORK ||
             work_until_wait(other, run, period.to, -1) <= HANDOVER_WORK)) {
            latest = spell_end(other, run);
            waker = other->tid;
        }
    }
    return waker;
}

int waker_of(const struct thread_logs *threads, const struct thread_log *log, size_t index)
{
    const int waker = spell_at(log, index)->other;

    return waker == UNKNOWN_THREAD ? guess_waker(threads, log, index) : waker;
}

/* A glance is taken a moment after its time, so one at the very edge of the wait does not count. */
static struct glance glance_within(const struct thread_log *log, size_t index)
{
    const size_t next = ring_first_after(&log->glances, spell_at(log, index)->start + MILLISECOND);

    if (next == log->glances.count ||
        glance_at(log, next)->time > spell_end(log, index) - MILLISECOND)
        return (struct glance){.posture = POSTURE_UNKNOWN};
    return *glance_at(log, next);
}

/* The first must be exact to count as one; a later one may have been slow to get a core. */
static bool is_interpreter_timeout(const struct thread_log *log, size_t index, bool is_first)
{
    const nanos excess = spell_length(log, index) - INTERPRETER_INTERVAL;

    return excess > -INTERPRETER_INTERVAL / 50 &&
           excess < (is_first ? INTERPRETER_INTERVAL / 10 : 2 * INTERPRETER_INTERVAL);
}

/* It is the second such timeout in a row, in a thread whose rests are far longer. */
static bool is_repeated_try(const struct thread_log *log, size_t index)
{
    size_t before = index;

    while (before > 0 && spell_at(log, --before)->phase != PHASE_WAITING)
        continue;
    return log->rhythm.rest > 2 * INTERPRETER_INTERVAL && before < index &&
           is_interpreter_timeout(log, index, true) && is_interpreter_timeout(log, before, true);
}

bool is_in_event_loop(const struct thread_log *log, size_t index)
{
    const struct glance glance = glance_within(log, index);

    return log->habit.is_event_loop && glance.posture == POSTURE_POLLING &&
           !sleeps_elsewhere(&log->habit, &glance);
}

bool is_no_rest(const struct thread_log *log, size_t index)
{
    const struct glance glance = glance_within(log, index);

    if (glance.posture == POSTURE_FILE_LOCK)
        return log->habit.usual_rest != glance.posture;
    return sleeps_elsewhere(&log->habit, &glance) || is_repeated_try(log, index) ||
           (log->habit.is_event_loop && glance.posture > POSTURE_RUNNING &&
            glance.posture != POSTURE_POLLING);
}

/* Whether items pass between the two. Any other wait for a thread of one's own is for a lock. */
static bool is_neighbour(const struct thread_logs *threads, const struct thread_log *log, int tid)
{
    const struct thread_log *other = thread_log_find(threads, tid);

    if (thread_pid(threads, tid) != log->pid || tid == log->rhythm.pacer || log->rhythm.period == 0)
        return true;
    return other && (other->rhythm.pacer == log->tid || other->pool ||
                     (tid == log->rhythm.partner && share_a_period(log, other)));
}

/* A thread that comes straight from its usual rest held no lock: it brings the next item. */
static bool is_woken_on_a_beat(const struct thread_logs *threads, const struct thread_log *log,
                               size_t index, int tid)
{
    const struct thread_log *waker = thread_log_find(threads, tid);
    size_t wait =
        waker && waker->rhythm.period > 0 ? last_run_in(waker, wake_period(log, index)) : SIZE_MAX;

    if (wait == SIZE_MAX)
        return false;
    while (wait > 0 && spell_at(waker, wait)->phase != PHASE_WAITING)
        wait--;
    return spell_end(waker, wait) > spell_at(log, index)->start &&
           2 * llabs(spell_length(waker, wait) - waker->rhythm.rest) < waker->rhythm.rest &&
           spell_end(log, index) - spell_end(waker, wait) < waker->rhythm.rest / 2;
}

/* On a shared core, any stage of a chain can seem to have woken any other. */
static bool is_guessed_in_chain(const struct thread_logs *threads, const struct thread_log *log,
                                size_t index, int waker)
{
    const struct thread_log *other = thread_log_find(threads, waker);

    return spell_at(log, index)->other == UNKNOWN_THREAD && other && share_a_period(log, other);
}

/* Another thread of its process that did not wait at all during that spell; or NO_THREAD. */
static int busy_sibling(const struct thread_logs *threads, const struct thread_log *log,
                        size_t index)
{
    const nanos start = spell_at(log, index)->start;

    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i);

        if (other != log && other->pid == log->pid && other->spells.count > 0 &&
            work_until_wait(other, spell_index_at(other, start), start, 1) >=
                INTERPRETER_INTERVAL &&
            last_run_in(other, (struct period){start, spell_end(log, index)}) != SIZE_MAX)
            return other->tid;
    }
    return NO_THREAD;
}

/* The holder that ends a run of such timeouts with no work between them, or works through it. */
static int interpreter_holder(const struct thread_logs *threads, const struct thread_log *log,
                              size_t index)
{
    nanos work = 0;
    size_t tries = 0;

    for (size_t i = index; i + 1 < log->spells.count && tries < INTERPRETER_TRIES; i++) {
        const enum phase phase = spell_at(log, i)->phase;

        work += phase == PHASE_RUNNING ? spell_length(log, i) : 0;
        if (work > HANDOVER_WORK / 2)
            break;
        if (phase != PHASE_WAITING)
            continue;

        const int waker = waker_of(threads, log, i);
        if (waker != NO_THREAD)
            return is_neighbour(threads, log, waker) ? NO_THREAD : waker;
        if (!is_interpreter_timeout(log, i, tries == 0))
            break;
        work = 0;
        tries++;
    }
    return tries >= FEWEST_TRIES_IN_A_RUN && spell_at(log, index)->other == UNKNOWN_THREAD
               ? busy_sibling(threads, log, index)
               : NO_THREAD;
}

/* Loopback delivers in a soft interrupt, which hides a reply's sender even from tracepoints. */
static int guess_sender(const struct thread_logs *threads, const struct thread_log *log,
                        size_t index)
{
    const struct thread_log *sender = thread_log_find(threads, guess_waker(threads, log, index));

    return sender && sender->pid != log->pid ? sender->tid : NO_THREAD;
}

static void explain_wait(const struct thread_logs *threads, const struct thread_log *log,
                         size_t index, struct stint *stint)
{
    const enum posture posture = glance_within(log, index).posture;
    const bool is_transfer = posture == POSTURE_READING || posture == POSTURE_WRITING;

    stint->other = posture == POSTURE_SLEEPING ? NO_THREAD : waker_of(threads, log, index);
    if (spell_at(log, index)->other == NO_THREAD && posture == POSTURE_READING)
        stint->other = guess_sender(threads, log, index);
    if (stint->other == NO_THREAD && posture != POSTURE_SLEEPING)
        stint->other = interpreter_holder(threads, log, index);
    if (posture == POSTURE_MUTEX_WAIT || posture == POSTURE_FILE_LOCK)
        stint->kind = DELAY_LOCK;
    else if (stint->other != NO_THREAD)
        stint->kind = is_transfer || posture == POSTURE_POLLING || posture == POSTURE_JOINING ||
                              is_neighbour(threads, log, stint->other) ||
                              is_guessed_in_chain(threads, log, index, stint->other) ||
                              is_woken_on_a_beat(threads, log, index, stint->other)
                          ? DELAY_STAGE
                          : DELAY_LOCK;
    else if (posture == POSTURE_PEER_WAIT)
        stint->kind = log->habit.usual_rest == POSTURE_SLEEPING && !log->habit.awaits_items
                          ? DELAY_LOCK
                          : DELAY_STAGE;
    else
        stint->kind = is_transfer || posture == POSTURE_DISK ? DELAY_IO : DELAY_SLEEP;
}

static nanos time_on_core(const struct thread_log *log, struct period period)
{
    nanos time = 0;

    for (size_t i = spell_index_at(log, period.from);
         i < log->spells.count && spell_at(log, i)->start < period.to; i++)
        if (spell_at(log, i)->phase == PHASE_RUNNING)
            time += nanos_max(0, nanos_min(spell_end(log, i), period.to) -
                                     nanos_max(spell_at(log, i)->start, period.from));
    return time;
}

/*
 * Whether most of a run is missing from the kernel's total. A glance can be read later than its
 * time, so the one before is taken too; and the total of a running thread lags by up to a tick.
 */
static bool was_stolen(const struct thread_log *log, size_t index)
{
    const size_t next = ring_first_after(&log->glances, spell_at(log, index)->start);
    const size_t after = ring_first_after(&log->glances, spell_end(log, index));

    if (next < 2 || after == log->glances.count)
        return false;

    const struct glance *from = glance_at(log, next - 2), *to = glance_at(log, after);
    const nanos missing = time_on_core(log, (struct period){from->time, to->time}) -
                          (to->ran - from->ran) -
                          (to->posture == POSTURE_RUNNING ? LONGEST_TICK : 0);
    return 2 * missing > spell_length(log, index);
}

struct stint stint_of(const struct thread_logs *threads, const struct thread_log *log, size_t index)
{
    static const enum delay_kind kinds[] = {
        [PHASE_RUNNING] = DELAY_COMPUTING,
        [PHASE_QUEUED] = DELAY_CORE,
        [PHASE_DISK] = DELAY_IO,
        [PHASE_STOPPED] = DELAY_STOPPED,
    };
    const struct spell *spell = spell_at(log, index);
    struct stint stint = {spell->start,        spell_length(log, index),
                          kinds[spell->phase], log->tid,
                          NO_THREAD,           spell->core};

    if (spell->phase == PHASE_WAITING)
        explain_wait(threads, log, index, &stint);
    else if (spell->phase == PHASE_QUEUED && spell->other != UNKNOWN_THREAD)
        stint.other = spell->other;
    else if (spell->phase == PHASE_RUNNING && stint.length >= SHORTEST_THEFT &&
             was_stolen(log, index))
        stint = (struct stint){stint.start, stint.length, DELAY_CORE,
                               log->tid,    HYPERVISOR,   spell->core};
    return stint;
}
