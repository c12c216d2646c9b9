/* The stalls that samples of a thread show, and that an average would hide. */
#pragma once

#include "model/threads/thread_log.h"

/* A thread that wants Python's or PyPy's lock asks again at this interval, from a timed wait. */
#define INTERPRETER_INTERVAL (5 * MILLISECOND)

/* Whether a thread that rests in a sleep or an epoll was found in another, and so in its work. */
bool sleeps_elsewhere(const struct thread_habit *habit, const struct glance *glance);

/*
 * Gives the next time that a thread which rests often did not for long, each only once. Its length
 * and its parts come from the totals at the glances before and after it.
 */
bool stalls_next(struct thread_log *log, struct late_cycle *stall);

/* Takes a thread that mostly rests, but computed through that wait for a lock, for its holder. */
void stall_guess_holder(const struct thread_logs *threads, const struct thread_log *log,
                        struct late_cycle *stall);
