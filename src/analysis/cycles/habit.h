/* What samples of a thread show: how its time divides, and the stalls that an average would hide.
 */
#pragma once

#include "model/threads/thread_log.h"

/* The share of its time, running or ready to, at which a thread has no room left. */
#define SATURATED_SHARE 0.85

/* A thread that wants Python's or PyPy's lock asks again at this interval, from a timed wait. */
#define INTERPRETER_INTERVAL (5 * MILLISECOND)

/* Brings `log->habit` up to date with the glances, a few times a second; returns whether it did. */
bool habit_assess(struct thread_log *log, nanos now);

/* Whether a thread that rests in a sleep was found in another one, and so within its work. */
bool habit_sleeps_elsewhere(const struct thread_habit *habit, const struct glance *glance);

/*
 * Gives the next time that a thread which rests often did not for long, each only once. Its length
 * and its parts come from the totals at the glances before and after it.
 */
bool habit_next_stall(struct thread_log *log, struct late_cycle *stall);

/* Takes a thread that mostly rests, but computed through that wait for a lock, for its holder. */
void habit_guess_holder(const struct thread_logs *threads, const struct thread_log *log,
                        struct late_cycle *stall);
