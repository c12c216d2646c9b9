/* What samples of a thread show: how its time divides, where it usually rests, and how often. */
#pragma once

#include "model/threads/thread_log.h"

/* The share of its time, running or ready to, at which a thread has no room left. */
#define SATURATED_SHARE 0.85
#define SHORTEST_STEADY_RUN (300 * MILLISECOND)

/* Brings `log->habit` up to date with the glances, a few times a second; returns whether it did. */
bool habit_assess(struct thread_log *log, nanos now);
/* Whether the glance found it at its usual futex, or in its usual sleep. */
bool habit_has_address(const struct thread_habit *habit, const struct glance *glance);

static inline bool is_resting(enum posture posture)
{
    return posture != POSTURE_RUNNING && posture != POSTURE_UNKNOWN;
}

/* Whether the thread has taken a turn since the glance before that one. */
static inline bool is_fresh(const struct thread_log *log, size_t index)
{
    return index > 0 && glance_at(log, index)->turns != glance_at(log, index - 1)->turns;
}
