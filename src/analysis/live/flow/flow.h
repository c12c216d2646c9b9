/* What passes through a link: its history, and its rates in and out. */
#pragma once

#include "model/topology/link.h"

/* What a reading adds to the one before. */
struct arrival {
    double amount;
    double seconds; /* since the arrival before; 0 if there is none now, or that is unknown */
    double pause;   /* the longest that is known to lie within those seconds */
    bool ends_step;
};

/* The sums of a link's latest steps. */
struct flow {
    double put, taken;
    double seconds, span; /* as in struct flow_step */
    size_t steps, moving_steps;
};

struct arrival flow_follow(struct link *link, nanos now);
/* As few steps as cover that many seconds and hold that many with an arrival; or all. */
struct flow flow_lately(const struct link *link, double seconds, size_t moving_steps);

/* What waits for a reader, less what it holds; NaN if unknown. */
double flow_queue_at(const struct link *link, const struct port *reader);
/* The longest of those. */
double flow_queue(const struct link *link);

/* 0 is the latest. */
static inline struct flow_step *flow_step_back(const struct link *link, size_t back)
{
    return ring_at(&link->history.steps, link->history.steps.count - 1 - back);
}
