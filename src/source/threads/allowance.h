/*
 * What tracing may cost those that are traced. The kernel charges it to them, at each switch, so
 * pipetop's own CPU time does not show it. Each slot of time has an allowance, and tracing pauses
 * from when that is spent until the next slot.
 */
#pragma once

#include "model/threads/late_cycle.h"

#define ALLOWED_SHARE 0.004 /* of one core; the estimate can be 15% low, and 0.5% is promised */
#define ALLOWANCE_SLOT (10 * SECOND)

/* Switches a second. */
struct switch_rates {
    double traced, machine;
};

struct tracing_allowance {
    nanos slot_start; /* LONG_AGO at first */
    double spent;     /* seconds, in this slot */
};

/* The share of a core that tracing takes while it is on. */
double tracing_cost(enum vantage vantage, struct switch_rates rates);
/* The share of the time for which it can be on; 0 if the bursts would be too short to learn from.
 */
double tracing_duty(double cost);

void tracing_spend(struct tracing_allowance *allowance, double cost, nanos time);
/* Whether tracing at that cost may be on from now until `ahead` from now. */
bool tracing_is_allowed(struct tracing_allowance *allowance, double cost, nanos now, nanos ahead);
