#include "analysis/cycles/habit.h"

#include <math.h>

#include "analysis/cycles/cycles.h"

#define ASSESS_EVERY (450 * MILLISECOND)
#define SHARES_SPAN (2 * SECOND)
#define SHORTEST_SPAN (700 * MILLISECOND)
#define USUAL_SPAN (8 * SECOND)

enum {
    FEWEST_USUAL_GLANCES = 8,
    FEWEST_RUN_TURNS = 10,
    CONDITION_SIZE = 64, /* bytes; one condition variable has several futexes */
};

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
bool habit_has_address(const struct thread_habit *habit, const struct glance *glance)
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
        near += glance->posture == habit->usual_rest && habit_has_address(habit, glance);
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

static bool is_held(const struct steady_run *run, const struct glance *glance)
{
    return (glance->posture == POSTURE_WRITING || glance->posture == POSTURE_JOINING) &&
           !is_same_place(glance, &run->last);
}

/* Chance makes no gap as long as a freeze, and no stall at a full output or for a child. */
static bool is_a_break(const struct steady_run *run, const struct glance *glance, bool is_new)
{
    const nanos period = (run->last.time - run->first.time) / (run->last.turns - run->first.turns);
    const nanos gap = glance->time - run->last.time;

    if (is_held(run, glance) && !is_new) /* it has lasted since the glance before */
        return is_stall(gap, period);
    return is_long_pause(gap, period) && (is_held(run, glance) || gap >= SHORTEST_FREEZE);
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
    else if (is_steady && is_a_break(run, glance, is_new))
        *run = (struct steady_run){*glance, *glance, glance->time, is_held(run, glance)};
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
