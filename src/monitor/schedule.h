/* Slots at a fixed rate. A slot that is missed is counted, and never made up. */
#pragma once

#include "base/clock.h"

struct schedule {
    nanos start, period;
    int64_t next; /* the slot to come; slot k is due at start + k * period */
};

static inline nanos schedule_due(const struct schedule *schedule)
{
    return schedule->start + schedule->next * schedule->period;
}

/* Uses up the slot that is due. Returns how many later ones have passed as well. */
static inline int64_t schedule_take(struct schedule *schedule, nanos now)
{
    const int64_t latest = (now - schedule->start) / schedule->period;
    const int64_t missed = latest - schedule->next;

    schedule->next = latest + 1;
    return missed;
}
