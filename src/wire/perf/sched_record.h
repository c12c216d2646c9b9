/* One thing that the scheduler did to one thread, however the kernel reported it. */
#pragma once

#include "base/array.h"
#include "base/clock.h"

enum sched_change {
    SCHED_RUNS,
    SCHED_PREEMPTED,
    SCHED_WAITS,
    SCHED_WAITS_FOR_DISK, /* or anything else that a signal cannot interrupt */
    SCHED_STOPS,
    SCHED_WOKEN,
};

enum {
    SCHED_NAME_SIZE = 16,
    SCHED_OTHER_UNKNOWN = -1,
};

struct sched_record {
    nanos time; /* monotonic */
    enum sched_change change;
    int tid;
    int core; /* -1 if unknown */

    /* Whom it took the core from, or its waker; 0 for an idle core and for an interrupt. */
    int other, other_pid;
    int on_core; /* who had that core just before, even if an interrupt made the wake */
    char other_name[SCHED_NAME_SIZE]; /* empty if unknown */
};

typedef ARRAY(struct sched_record) sched_records;
