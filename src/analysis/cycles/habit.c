#include "analysis/cycles/habit.h"

#include <math.h>

#include "analysis/cycles/cycles.h"

#define ASSESS_EVERY (450 * MILLISECOND)
#define SHARES_SPAN (2 * SECOND)
#define SHORTEST_SPAN (700 * MILLISECOND)
#define SHORTEST_STEADY_RUN (300 * MILLISECOND)
#define USUAL_SPAN (8 * SECOND)
/* What lasts longer is a state, and shows in the shares. */
#define LONGEST_STALL (3 * SECOND)

enum {
    FEWEST_USUAL_GLANCES = 8,
    FEWEST_RUN_TURNS = 10,
    CONDITION_SIZE = 64, /* bytes; one condition variable has several futexes */
};

static bool is_resting(enum posture posture)
{
    return posture != POSTURE_RUNNING && posture != POSTURE_UNKNOWN;
}

/* The totals say exactly how long it ran and was queued; the glances divide up the rest. */
static void assess_shares(const struct thread_log *log, nanos now, struct thread_habit *habit)
{
    const size_t after = ring_first_after(&log->glances, now - SHARES_SPAN);
    const size_t first = after > 0 ? after - 1 : 0;
    const struct glance *from = glance_at(log, first), *to = ring_newest(&log->glances);
    double counts[POSTURE_COUNT] = {0}, resting = 0;

    habit->span = to->time - from->time >= SHORTEST_SPAN ? to->time - from->time : 0;
    if (habit->span == 0)
        return;
    habit->running = fmin(1, (double)(to->ran - from->ran) / (double)habit->span);
    habit->queued =
        fmin(1 - habit->running, (double)(to->waited - from->waited) / (double)habit->span);
    habit->turn_rate = (uint32_t)(to->turns - from->turns) / to_seconds(habit->span);
    for (size_t i = first; i < log->glances.count; i++) {
        counts[glance_at(log, i)->posture] += is_resting(glance_at(log, i)->posture);
        resting += is_resting(glance_at(log, i)->posture);
    }
    counts[POSTURE_UNKNOWN] = resting == 0;
    for (enum posture posture = 0; posture < POSTURE_COUNT; posture++)
        habit->postures[posture] =
            (1 - habit->running - habit->queued) * counts[posture] / fmax(resting, 1);

    const double least = habit->busy_since ? SATURATED_SHARE - 0.05 : SATURATED_SHARE;
    if (habit->running + habit->queued < least)
        habit->busy_since = 0;
    else if (!habit->busy_since)
        habit->busy_since = from->time;
}

static bool is_fresh(const struct thread_log *log, size_t index)
{
    return index > 0 && glance_at(log, index)->turns != glance_at(log, index - 1)->turns;
}

/* Only a rest that is new since the glance before has a vote, so a long stall has just one. */
static enum posture commonest_rest(const struct thread_log *log, size_t first)
{
    unsigned votes[POSTURE_COUNT] = {0};
    enum posture most = POSTURE_UNKNOWN;

    for (size_t i = first + 1; i < log->glances.count; i++) {
        const struct glance *glance = glance_at(log, i);

        if (is_resting(glance->posture) && is_fresh(log, i) &&
            ++votes[glance->posture] > votes[most])
            most = glance->posture;
    }
    return most;
}

/* By a running vote. A condition variable of glibc alternates between two words that lie together.
 */
static uint64_t commonest_address(const struct thread_log *log, size_t first, enum posture posture)
{
    uint64_t address = 0;
    int lead = 0;

    for (size_t i = first; i < log->glances.count; i++) {
        const struct glance *glance = glance_at(log, i);

        if (glance->posture != posture || (lead > 0 && !is_fresh(log, i)))
            continue;
        if (lead == 0)
            address = glance->address & ~UINT64_C(7);
        lead += address == (glance->address & ~UINT64_C(7)) ? 1 : -1;
    }
    return address;
}

/* A sleep with another stack pointer is at another place in the program. */
static bool is_at_usual_address(const struct thread_habit *habit, const struct glance *glance)
{
    const uint64_t a = glance->address, b = habit->usual_address;

    return (a > b ? a - b : b - a) < (glance->posture == POSTURE_SLEEPING ? 1 : CONDITION_SIZE);
}

static void assess_other_rests(const struct thread_log *log, size_t first,
                               struct thread_habit *habit)
{
    unsigned usual = 0, near = 0, for_threads = 0;

    for (size_t i = first; i < log->glances.count; i++) {
        const struct glance *glance = glance_at(log, i);

        if (!is_fresh(log, i))
            continue;
        usual += glance->posture == habit->usual_rest;
        near += glance->posture == habit->usual_rest && is_at_usual_address(habit, glance);
        for_threads += glance->posture == POSTURE_PEER_WAIT;
    }
    habit->keeps_address = habit->usual_address && 4 * near >= 3 * usual;
    habit->awaits_items = !habit->is_event_loop && for_threads > 0 && 4 * for_threads >= usual;
}

static bool polls_by_epoll(const struct thread_log *log, size_t first)
{
    int lead = 0;

    for (size_t i = first; i < log->glances.count; i++)
        if (glance_at(log, i)->posture == POSTURE_POLLING)
            lead += glance_at(log, i)->is_in_epoll ? 1 : -1;
    return lead > 0;
}

static double signal_rate(const struct thread_log *log, nanos now, uint64_t address)
{
    const struct glance *from = NULL, *to = NULL;

    for (size_t i = ring_first_after(&log->glances, now - 2 * SHARES_SPAN); i < log->glances.count;
         i++) {
        const struct glance *glance = glance_at(log, i);

        if (!glance->signals || (glance->address & ~UINT64_C(7)) != address)
            continue;
        if (to && (glance->signals < to->signals || glance->address != to->address))
            return NAN;
        from = from ? from : glance;
        to = glance;
    }
    if (!to || to->time - from->time < SHARES_SPAN ||
        to->signals - from->signals < FEWEST_USUAL_GLANCES)
        return NAN;
    return (to->signals - from->signals) / to_seconds(to->time - from->time);
}

static void assess_usual(const struct thread_log *log, nanos now, struct thread_habit *habit)
{
    const size_t first = ring_first_after(&log->glances, now - USUAL_SPAN);
    double span = 0, ran = 0, waited = 0, turns = 0, count = 0;

    habit->usual_rest = commonest_rest(log, first);
    if (habit->usual_rest != POSTURE_UNKNOWN) /* else it has been stuck for all of that time */
        habit->is_event_loop = habit->usual_rest == POSTURE_POLLING && polls_by_epoll(log, first);
    habit->usual_address = commonest_address(log, first, habit->usual_rest);
    assess_other_rests(log, first, habit);
    habit->signals_per_second = signal_rate(log, now, habit->usual_address);
    for (size_t i = first + 1; is_resting(habit->usual_rest) && i < log->glances.count; i++) {
        const struct glance *from = glance_at(log, i - 1), *to = glance_at(log, i);

        if (from->posture != habit->usual_rest || to->posture != habit->usual_rest)
            continue;
        span += (double)(to->time - from->time);
        ran += (double)(to->ran - from->ran);
        waited += (double)(to->waited - from->waited);
        turns += (uint32_t)(to->turns - from->turns);
        count++;
    }
    span = count >= FEWEST_USUAL_GLANCES && span > 0 ? span : INFINITY;
    habit->usual_running = ran / span;
    habit->usual_queued = waited / span;
    habit->turns_per_second = 1e9 * turns / span;
}

static bool is_same_place(const struct glance *a, const struct glance *b)
{
    return a->posture == b->posture && (a->posture != POSTURE_SLEEPING || a->address == b->address);
}

/* Chance makes no gap as long as a freeze, and no long one in which the output is full. */
static bool is_a_break(const struct steady_run *run, const struct glance *glance)
{
    const nanos period = (run->last.time - run->first.time) / (run->last.turns - run->first.turns);
    const nanos gap = glance->time - run->last.time;
    const bool is_held = glance->posture == POSTURE_WRITING && !is_same_place(glance, &run->last);

    return is_long_pause(gap, period) && (is_held || gap >= SHORTEST_FREEZE);
}

/*
 * A break shows before it ends, which it may never do. And unlike the usual rest, the run is not
 * relearned from the trouble itself.
 */
static void follow_run(struct steady_run *run, const struct glance *glance, bool is_new)
{
    const bool is_steady = run->last.time - run->first.time >= SHORTEST_STEADY_RUN &&
                           run->last.turns - run->first.turns >= FEWEST_RUN_TURNS;
    const bool is_soon = glance->time - run->last.time <= SHORTEST_STEADY_RUN;

    if (is_new && is_same_place(glance, &run->last) && (is_steady || is_soon))
        run->last = *glance;
    else if (is_steady && is_a_break(run, glance))
        *run = (struct steady_run){*glance, *glance, glance->time};
    else if (!is_steady && is_new)
        run->first = run->last = *glance;
}

static void note_movement(const struct thread_log *log, struct thread_habit *habit)
{
    if (!habit->moved_at)
        habit->moved_at = glance_at(log, 0)->time;
    for (size_t i = log->glances.count - 1; i > 0 && glance_at(log, i)->time > habit->moved_at;
         i--) {
        if (glance_at(log, i)->ran != glance_at(log, i - 1)->ran) {
            habit->moved_at = glance_at(log, i)->time;
            habit->has_moved = true;
        }
    }
}

bool habit_assess(struct thread_log *log, nanos now)
{
    if (log->glances.count == 0 || now - log->habit.assessed_at < ASSESS_EVERY)
        return false;
    for (size_t i = ring_first_after(&log->glances, log->habit.assessed_at); i < log->glances.count;
         i++)
        if (is_resting(glance_at(log, i)->posture))
            follow_run(&log->habit.run, glance_at(log, i), is_fresh(log, i));
    log->habit.assessed_at = now;
    note_movement(log, &log->habit);
    assess_shares(log, now, &log->habit);
    assess_usual(log, now, &log->habit);
    return true;
}

static bool is_usual_rest(const struct thread_habit *habit, const struct glance *glance)
{
    return glance->posture == habit->usual_rest &&
           (!habit->keeps_address || is_at_usual_address(habit, glance));
}

bool habit_sleeps_elsewhere(const struct thread_habit *habit, const struct glance *glance)
{
    return glance->posture == POSTURE_SLEEPING && habit->usual_rest == POSTURE_SLEEPING &&
           glance->address && !is_usual_rest(habit, glance);
}

/* What a long wait was for. It is DELAY_STAGE if it may be for input or room, or by design. */
static enum delay_kind kind_of_wait(const struct thread_habit *habit, const struct glance *glance)
{
    const enum posture rest = habit->usual_rest, posture = glance->posture;
    const bool is_timed_elsewhere =
        rest == POSTURE_TIMED_WAIT && habit->keeps_address && !is_at_usual_address(habit, glance);

    if (posture == POSTURE_DISK)
        return DELAY_IO;
    if (is_usual_rest(habit, glance) || (posture == POSTURE_PEER_WAIT && habit->awaits_items))
        return DELAY_STAGE;
    if (habit_sleeps_elsewhere(habit, glance))
        return DELAY_SLEEP;
    if (posture == POSTURE_MUTEX_WAIT || posture == POSTURE_FILE_LOCK ||
        (is_futex_wait(posture) &&
         (rest == POSTURE_SLEEPING || habit->is_event_loop || is_timed_elsewhere)))
        return DELAY_LOCK;
    return habit->is_event_loop && posture == POSTURE_SLEEPING ? DELAY_SLEEP : DELAY_STAGE;
}

/*
 * Glances can fall into many short waits by chance. Then no turns are missing. The turn that ends a
 * wait in mid-work belongs to no cycle, and neither do those that ask for an interpreter's lock.
 */
static double time_without_cycles(const struct thread_log *log, size_t first, size_t last,
                                  const nanos *still)
{
    const struct glance *from = glance_at(log, first), *to = glance_at(log, last);
    const double period = 1e9 / log->habit.turns_per_second, retry = (double)INTERPRETER_INTERVAL;
    const double turns =
        (uint32_t)(to->turns - from->turns) - (still[DELAY_LOCK] + still[DELAY_SLEEP] > 0);
    const double missing = (double)(to->time - from->time) - turns * period;

    if (missing < 0 && period > 2 * retry && last > first + 1 &&
        glance_at(log, first + 1)->posture == POSTURE_TIMED_WAIT)
        return -missing * retry / (period - retry);
    return missing;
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

    nanos unexplained =
        llround(fmax(0, time_without_cycles(log, first, last, still) - computing - queued));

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

void habit_guess_holder(const struct thread_logs *threads, const struct thread_log *log,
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

bool habit_next_stall(struct thread_log *log, struct late_cycle *stall)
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
