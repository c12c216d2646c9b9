/* The counters of lost data in /metrics, which is the only place that tells of it. */
#pragma once

#include "model/topology/pipeline.h"
#include "wire/prometheus_text.h"

/* All zero is a fresh one. */
struct losses {
    struct map tallies; /* by stage and counter, each summed over its other labels */
    nanos read_at;      /* 0 before the first reading */
};

/* Whether the sample counts lost data. */
bool losses_count(const struct metrics_sample *sample);
/* Adds such a sample to the reading in progress. */
void losses_add(struct losses *losses, const struct node *stage,
                const struct metrics_sample *sample);
/* Ends the reading, and sets every stage's drops from it. */
void losses_settle(struct losses *losses, struct pipeline *pipeline, nanos now);
/* Leaves it fresh. */
void losses_free(struct losses *losses);
