/*
 * Which threads go at their own pace, and which wait for those. Wakes show it. Without them it is
 * guessed from rates: a thread that follows another takes one to three turns for each of its
 * cycles.
 */
#pragma once

#include "model/threads/thread_log.h"

/* The share of its time for which it waits for other threads or for input; NaN if unknown. */
double pacing_dependence(const struct thread_logs *threads, const struct thread_log *log);

/* Whether it keeps taking turns, and waits for other threads or for input between them. */
bool pacing_is_waiter(const struct thread_logs *threads, const struct thread_log *log);

/* Whether its usual rest can end by a timer, and it still has time for that rest. */
bool pacing_rests_on_a_timer(const struct thread_log *log);

/* Whether it mostly sleeps, and waits for nothing else. */
bool pacing_is_own(const struct thread_logs *threads, const struct thread_log *log);

/*
 * A thread that sleeps through its work looks just like one that sets the pace, unless it stands
 * between two others. Threads are started in the order of their pipeline, or in reverse. So this
 * seeks an older and a younger thread that both wait for it, and returns whether there are both.
 */
bool pacing_find_neighbours(const struct thread_logs *threads, const struct thread_log *log,
                            const struct thread_log *neighbours[2]);

/* Whether a thread of the process works in turns at a rate that no sleeping thread accounts for. */
bool pacing_has_unpaced_thread(const struct thread_logs *threads, int pid);

/* Whether several threads wait for it and do less than it, as those of a source seldom do. */
bool pacing_outworks_followers(const struct thread_logs *threads, const struct thread_log *log);

/* Whether it is one of several that are handed items, so that another takes the next if it is slow.
 */
bool pacing_has_stand_in(const struct thread_logs *threads, const struct thread_log *log);
/* Whether another of those workers goes on as usual. */
bool pacing_has_working_fellow(const struct thread_logs *threads, const struct thread_log *log);
/* Whether another of them rests in a wait for items, as this one then does when it has none. */
bool pacing_has_waiting_fellow(const struct thread_logs *threads, const struct thread_log *log);
/* Whether it sleeps without a break, where those workers sleep too but mostly wait for items. */
bool pacing_is_overloaded_worker(const struct thread_logs *threads, const struct thread_log *log);
