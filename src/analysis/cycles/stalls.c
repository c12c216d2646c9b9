#include "analysis/cycles/stalls.h"

#include <math.h>

#include "analysis/cycles/cycles.h"
#include "analysis/cycles/habit.h"

/* What lasts longer is a state, and shows in the shares. */
#define LONGEST_STALL (3 * SECOND)
/* Glances can halve the length of a stall, so a wait of this length may have been one. */
#define SHORTEST_LOCK_WAIT (25 * MILLISECOND)

static bool is_usual_rest(const struct thread_habit *habit, const struct glance *glance)
{
    return glance->posture == habit->usual_rest &&
           (!habit->keeps_address || habit_has_address(habit, glance));
}

bool sleeps_elsewhere(const struct thread_habit *habit, const struct glance *glance)
{
    return (glance->posture == POSTURE_SLEEPING || glance->is_in_epoll) &&
           glance->posture == habit->usual_rest && glance->address && !is_usual_rest(habit, glance);
}

/* What a long wait was for. It is DELAY_STAGE if it may be for input or room, or by design. */
static enum delay_kind kind_of_wait(const struct thread_habit *habit, const struct glance *glance)
{
    const enum posture rest = habit->usual_rest, posture = glance->posture;
    const bool is_timed_elsewhere =
        rest == POSTURE_TIMED_WAIT && habit->keeps_address && !habit_has_address(habit, glance);

    if (posture == POSTURE_DISK)
        return DELAY_IO;
    if (is_usual_rest(habit, glance) || (posture == POSTURE_PEER_WAIT && habit->awaits_items))
        return DELAY_STAGE;
    if (sleeps_elsewhere(habit, glance))
        return DELAY_SLEEP;
    if (posture == POSTURE_MUTEX_WAIT || posture == POSTURE_FILE_LOCK ||
        (is_futex_wait(posture) &&
         (rest == POSTURE_SLEEPING || habit->is_event_loop || is_timed_elsewhere)))
        return DELAY_LOCK;
    return habit->is_event_loop && posture == POSTURE_SLEEPING ? DELAY_SLEEP : DELAY_STAGE;
}

/* Negative if it took more turns than usual. One that ends a wait in mid-work is of no cycle. */
static double time_without_turns(const struct thread_log *log, const struct glance *from,
                                 const struct glance *to, bool has_waited)
{
    const double turns = (uint32_t)(to->turns - from->turns) - has_waited;

    return (double)(to->time - from->time) - 1e9 * turns / log->habit.turns_per_second;
}

/* Each try for an interpreter's lock is a turn, so the extra turns time the wait better than
 * glances. */
static nanos time_of_tries(const struct thread_habit *habit, double surplus)
{
    const double period = 1e9 / habit->turns_per_second, retry = (double)INTERPRETER_INTERVAL;

    return period > 2 * retry ? llround(surplus * retry / (period - retry)) : 0;
}

static void divide_stall(const struct thread_log *log, size_t first, size_t last, nanos *parts)
{
    const struct thread_habit *habit = &log->habit;
    const struct glance *from = glance_at(log, first), *to = glance_at(log, last);
    const double span = (double)(to->time - from->time);
    const double computing = fmax(0, (double)(to->ran - from->ran) - habit->usual_running * span);
    const double queued = fmax(0, (double)(to->waited - from->waited) - habit->usual_queued * span);
    nanos still[DELAY_KIND_COUNT] = {0};

    parts[DELAY_COMPUTING] = llround(computing);
    parts[DELAY_CORE] = llround(queued);
    /* A wait is taken to reach halfway to the glances on either side. */
    for (size_t i = first + 1; i < last; i++)
        if (is_resting(glance_at(log, i)->posture))
            still[kind_of_wait(habit, glance_at(log, i))] +=
                (glance_at(log, i + 1)->time - glance_at(log, i - 1)->time) / 2;

    /* Glances can fall into many short waits by chance. Then no turns are missing. */
    const double idle =
        time_without_turns(log, from, to, still[DELAY_LOCK] + still[DELAY_SLEEP] > 0);
    nanos unexplained = llround(fmax(0, idle - computing - queued));

    if (idle < 0 && still[DELAY_LOCK] > 0 &&
        glance_at(log, first + 1)->posture == POSTURE_TIMED_WAIT)
        unexplained = still[DELAY_LOCK] = time_of_tries(habit, -idle);
    for (enum delay_kind kind = DELAY_LOCK; kind <= DELAY_SLEEP; kind++) {
        parts[kind] = nanos_min(still[kind], unexplained);
        unexplained -= parts[kind];
    }
}

/* Whether it took turns without a break up to that glance, unlike a thread that works in bursts. */
static bool was_turning(const struct thread_log *log, size_t last, nanos period)
{
    const nanos end = glance_at(log, last)->time;
    nanos turned = end;

    for (size_t i = last; i > 0 && !is_stall(turned - glance_at(log, i)->time, period); i--) {
        turned = is_fresh(log, i) ? glance_at(log, i)->time : turned;
        if (end - turned >= SHORTEST_STEADY_RUN && is_long_pause(end - turned, period))
            return true;
    }
    return false;
}

static bool measure_stall(const struct thread_log *log, size_t first, size_t last,
                          struct late_cycle *stall)
{
    enum delay_kind largest = 0;

    *stall = (struct late_cycle){
        .end = glance_at(log, last)->time,
        .start = glance_at(log, first)->time,
        .period = from_seconds(1 / log->habit.turns_per_second),
        .vantage = VANTAGE_SAMPLES,
    };
    divide_stall(log, first, last, stall->parts);
    for (enum delay_kind kind = 0; kind < DELAY_KIND_COUNT; kind++) {
        stall->delay += stall->parts[kind];
        largest = stall->parts[kind] > stall->parts[largest] ? kind : largest;
    }
    stall->is_miss = largest != DELAY_STAGE;
    stall->cause = (struct stint){stall->start, stall->parts[largest], largest, log->tid, NO_THREAD,
                                  log->core};
    if (largest == DELAY_LOCK && !is_stall(stall->delay, stall->period)) {
        stall->is_miss = false;
        return stall->delay >= nanos_max(SHORTEST_LOCK_WAIT, stall->period * 3 / 2);
    }
    return stall->end - stall->start <= LONGEST_STALL && is_stall(stall->delay, stall->period) &&
           (stall->is_miss ||
            (is_long_pause(stall->delay, stall->period) && was_turning(log, first, stall->period)));
}

/* The share of that time for which it ran or was ready to, by the glances on either side. */
static double share_runnable(const struct thread_log *log, struct period period)
{
    const size_t first = ring_first_after(&log->glances, period.from);
    const size_t last = ring_first_after(&log->glances, period.to - 1);

    if (first == 0 || last == log->glances.count)
        return 0;

    const struct glance *from = glance_at(log, first - 1), *to = glance_at(log, last);
    return (double)(to->ran - from->ran + to->waited - from->waited) /
           (double)(to->time - from->time);
}

void stall_guess_holder(const struct thread_logs *threads, const struct thread_log *log,
                        struct late_cycle *stall)
{
    const nanos wait = stall->parts[DELAY_LOCK];
    const double least = (double)wait / (double)(stall->end - stall->start) / 2;
    double most = least;

    for (size_t i = 0; stall->cause.kind == DELAY_LOCK && i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i);
        const double share = share_runnable(other, (struct period){stall->start, stall->end});

        if (other == log || other->pid != log->pid || other->habit.running >= least ||
            share <= most)
            continue;
        most = share;
        stall->cause.other = other->tid;
        stall->holder =
            (struct stint){stall->start, wait, DELAY_COMPUTING, other->tid, NO_THREAD, other->core};
    }
}

bool stalls_next(struct thread_log *log, struct late_cycle *stall)
{
    struct thread_habit *habit = &log->habit;
    const size_t next = ring_first_after(&log->glances, habit->judged_until);
    size_t rested =
        next > 0 && is_usual_rest(habit, glance_at(log, next - 1)) ? next - 1 : SIZE_MAX;

    for (size_t i = next; habit->turns_per_second >= 1 && i < log->glances.count; i++) {
        if (!is_usual_rest(habit, glance_at(log, i)) || !is_fresh(log, i))
            continue;
        habit->judged_until = glance_at(log, i)->time;
        if (rested != SIZE_MAX && measure_stall(log, rested, i, stall))
            return true;
        rested = i;
    }
    return false;
}
