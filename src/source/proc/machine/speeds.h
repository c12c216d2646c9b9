/* Cores that run below their speed under a busy watched thread. A read can block, so a worker does.
 */
#pragma once

#include "base/worker.h"
#include "source/proc/context.h"

struct core_speed {
    int core;
    bool is_flat_out; /* so that its present speed says something */
    nanos time;
    double top_mhz, cap_mhz, mhz;     /* NaN if unknown, as are the totals */
    double throttlings, throttled_ms; /* for heat */
    double throttlings_per_second, throttled_percent;
    nanos slow_since; /* by `mhz`; or 0 */
};

struct speeds {
    bool has_looked, are_shown; /* by the kernel at all */
    struct worker *worker;
    ARRAY(struct core_speed) cores; /* those of the last reading */
    nanos read_at;
};

void speeds_advance(struct speeds *speeds, struct proc_context *context);
void speeds_wait(const struct speeds *speeds, struct waitset *set);
void speeds_collect(struct speeds *speeds);
void speeds_free(struct speeds *speeds);
