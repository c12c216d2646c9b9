#include "analysis/cycles/pacing.h"

#include "analysis/cycles/habit.h"
#include "model/threads/wakers.h"

#define MOST_OWN_DEPENDENCE 0.03
#define LEAST_FOLLOWING 0.15 /* of a thread's time */
/* Turns of a follower for each cycle of its leader. An interpreter's lock adds one or two. */
#define FEWEST_TURNS 0.9
#define USUAL_TURNS 2.2
#define MOST_TURNS 3.3

double pacing_dependence(const struct thread_logs *threads, const struct thread_log *log)
{
    const struct rhythm *rhythm = &log->rhythm;
    const double *postures = log->habit.postures;
    const struct wakers wakers = wakers_of(threads, log);
    const double for_input = postures[POSTURE_READING] + postures[POSTURE_WRITING];
    double own = postures[POSTURE_SLEEPING] + postures[POSTURE_DISK];

    if (log->habit.span == 0)
        return NAN;
    if (wakers.span > 0)
        return fmax(wakers_share(&wakers, NULL), for_input);
    /* No other thread was running as its timed waits ended. */
    if (rhythm->period > 0 && rhythm->pacer == NO_THREAD)
        own += postures[POSTURE_TIMED_WAIT];
    return fmax(0, 1 - log->habit.running - log->habit.queued - own);
}

static double sleeping_share(const struct thread_log *log)
{
    return log->habit.postures[POSTURE_SLEEPING] + log->habit.postures[POSTURE_TIMED_WAIT];
}

bool pacing_is_own(const struct thread_logs *threads, const struct thread_log *log)
{
    return log->habit.span > 0 && sleeping_share(log) >= 0.5 &&
           pacing_dependence(threads, log) <= MOST_OWN_DEPENDENCE;
}

static double pace_of(const struct thread_log *log)
{
    return log->rate_hz > 0 ? log->rate_hz : log->habit.turn_rate;
}

static bool is_in_step(const struct thread_log *log, const struct thread_log *leader,
                       double most_turns)
{
    const double turns =
        (log->rhythm.period > 0 ? pace_of(log) : log->habit.turn_rate) / pace_of(leader);

    /* A leader whose cycles are unknown may itself take two turns for each. */
    return turns >= (leader->rate_hz > 0 ? FEWEST_TURNS : FEWEST_TURNS / 2) && turns <= most_turns;
}

bool pacing_is_waiter(const struct thread_logs *threads, const struct thread_log *log)
{
    return log->habit.turn_rate >= 1 && log->habit.turns_per_second >= 1 &&
           pacing_dependence(threads, log) >= LEAST_FOLLOWING;
}

bool pacing_rests_on_a_timer(const struct thread_log *log)
{
    const enum posture rest = log->habit.usual_rest;

    return !log->habit.busy_since &&
           (rest == POSTURE_SLEEPING || rest == POSTURE_TIMED_WAIT || rest == POSTURE_POLLING);
}

/* Workers that share a queue have one name but for a number, unlike the threads of python3. */
static bool are_numbered_alike(const struct thread_log *a, const struct thread_log *b)
{
    return a->pid == b->pid && a->comm[thread_stem_length(a)] && threads_share_a_stem(a, b) &&
           strcmp(a->comm, b->comm) != 0;
}

static bool are_fellow_workers(const struct thread_log *a, const struct thread_log *b)
{
    return are_numbered_alike(a, b) && fabs(pace_of(a) / pace_of(b) - 1) < 1 - FEWEST_TURNS;
}

/* Its longest wait may be a sleep in its work, and then the rhythm names no pacer. */
static int giver_of_items(const struct thread_logs *threads, const struct thread_log *log)
{
    const struct wakers wakers = wakers_of(threads, log);

    return log->rhythm.pacer == NO_THREAD && wakers.count > 0 ? wakers.items[0].log->tid
                                                              : log->rhythm.pacer;
}

bool pacing_has_stand_in(const struct thread_logs *threads, const struct thread_log *log)
{
    const int giver = giver_of_items(threads, log);

    for (size_t i = 0; giver != NO_THREAD && i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i);

        if (are_numbered_alike(log, other) &&
            (other->rhythm.period == 0 || giver_of_items(threads, other) == giver))
            return true;
    }
    return false;
}

static bool has_other_leader(const struct thread_logs *threads, const struct thread_log *log,
                             const struct thread_log *excluded)
{
    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i);

        if (other != log && other != excluded && other->pid == log->pid &&
            !(excluded && are_fellow_workers(other, excluded)) && pacing_rests_on_a_timer(other) &&
            is_in_step(log, other, USUAL_TURNS) &&
            (other->habit.usual_rest == POSTURE_POLLING || pacing_is_own(threads, other)))
            return true;
    }
    return false;
}

static bool follows(const struct thread_logs *threads, const struct thread_log *log,
                    const struct thread_log *leader)
{
    const struct wakers wakers = wakers_of(threads, log);

    if (wakers.span > 0)
        return wakers_share(&wakers, leader) >= LEAST_FOLLOWING;
    /* The first thread is as often the last stage as the first, so its age says nothing. */
    return log->tid != log->pid && pacing_is_waiter(threads, log) &&
           is_in_step(log, leader, MOST_TURNS) && !has_other_leader(threads, log, leader);
}

bool pacing_find_neighbours(const struct thread_logs *threads, const struct thread_log *log,
                            const struct thread_log *neighbours[2])
{
    const struct thread_log *first = NULL;

    neighbours[0] = neighbours[1] = NULL;
    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i),
                                **side = &neighbours[other->tid > log->tid];

        if (other == log || other->pid != log->pid || !follows(threads, other, log))
            continue;
        if (other->tid == other->pid)
            first = other;
        else if (!*side || abs(other->tid - log->tid) < abs((*side)->tid - log->tid))
            *side = other;
    }
    if (!neighbours[0] || !neighbours[1])
        neighbours[neighbours[0] != NULL] = first;
    return neighbours[0] && neighbours[1];
}

bool pacing_has_working_fellow(const struct thread_logs *threads, const struct thread_log *log)
{
    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i);

        if (are_numbered_alike(log, other) && other->habit.turn_rate >= 1 &&
            !other->usual.low_since)
            return true;
    }
    return false;
}

bool pacing_has_waiting_fellow(const struct thread_logs *threads, const struct thread_log *log)
{
    for (size_t i = 0; i < threads->logs.count; i++)
        if (are_numbered_alike(log, thread_log_at(threads, i)) &&
            thread_log_at(threads, i)->habit.usual_rest == POSTURE_PEER_WAIT)
            return true;
    return false;
}

bool pacing_is_overloaded_worker(const struct thread_logs *threads, const struct thread_log *log)
{
    const struct thread_habit *habit = &log->habit;
    size_t idlers = 0, sleepers = 0;

    if (habit->turn_rate < 1 || sleeping_share(log) < 0.5 ||
        sleeping_share(log) + habit->running + habit->queued < 1 - MOST_OWN_DEPENDENCE)
        return false;
    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i);

        if (!are_numbered_alike(log, other) || other->habit.turn_rate < 1 ||
            other->habit.postures[POSTURE_PEER_WAIT] < 2 * LEAST_FOLLOWING)
            continue;
        if (follows(threads, other, log))
            return false;
        idlers++;
        sleepers += sleeping_share(other) > 0;
    }
    return idlers > 1 && sleepers > 0;
}

bool pacing_outworks_followers(const struct thread_logs *threads, const struct thread_log *log)
{
    size_t count = 0;

    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *other = thread_log_at(threads, i);

        if (other == log || other->pid != log->pid || !follows(threads, other, log) ||
            !is_in_step(other, log, USUAL_TURNS))
            continue;
        if (other->habit.running > log->habit.running ||
            pacing_dependence(threads, other) < SATURATED_SHARE)
            return false;
        count++;
    }
    return count > 1;
}

bool pacing_has_unpaced_thread(const struct thread_logs *threads, int pid)
{
    for (size_t i = 0; i < threads->logs.count; i++) {
        const struct thread_log *log = thread_log_at(threads, i);

        if (log->pid == pid && log->habit.postures[POSTURE_PEER_WAIT] >= LEAST_FOLLOWING &&
            pacing_is_waiter(threads, log) && !has_other_leader(threads, log, NULL))
            return true;
    }
    return false;
}
