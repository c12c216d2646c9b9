/* Spending time: computing, resting, and keeping a rate. */
#pragma once

#include "base/clock.h"

/* Runs a filter until this thread has used that much CPU time, however long it waits for a core. */
void work_compute(nanos cpu_time);
void work_rest(nanos time);

struct pace {
    nanos period;
    nanos next; /* 0 before the first beat */
    uint32_t beat;
};

/* Sleeps until the next beat and returns its number. Beats that are long past are skipped. */
uint32_t pace_wait(struct pace *pace);
