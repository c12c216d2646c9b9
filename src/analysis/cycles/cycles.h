/*
 * Cuts a traced thread's time into cycles. A cycle starts when a rest ends, and ends when the next
 * rest begins. It is late if either comes more than half a period after it usually does.
 */
#pragma once

#include "model/threads/thread_log.h"

struct cycle {
    nanos start, end, next_start;
    bool is_late;
    struct late_cycle lateness; /* of this cycle's end, or of the next one's start */
};

/* Seeks the thread's rhythm, if it has none or no longer keeps to it, and if that is due. */
void cycles_review(const struct thread_logs *threads, struct thread_log *log);
/* Gives the next cycle that is known to be over, each only once. */
bool cycles_next(const struct thread_logs *threads, struct thread_log *log, struct cycle *cycle);
/* Cycles a second of late; NaN if they are not being followed. */
double cycles_rate(const struct thread_log *log, nanos now);

#define SHORTEST_FREEZE (500 * MILLISECOND) /* one stall of this length is no mere mishap */

/* Whether a delay is long enough to be a fault even in a loop that has no deadline. */
static inline bool is_stall(nanos delay, nanos period)
{
    return delay >= nanos_max(50 * MILLISECOND, 3 * period);
}

/* Whether a pause is longer than chance makes one, even where items come at random. */
static inline bool is_long_pause(nanos delay, nanos period)
{
    return delay >= nanos_max(150 * MILLISECOND, 7 * period);
}
