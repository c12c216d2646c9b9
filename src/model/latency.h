/* Percentiles of anything that is a duration. */
#pragma once

#include <stdbool.h>

#include "model/distribution.h"

struct latency_row {
    const char *name;
    const char *source;
    double count;
    double min_ms, mean_ms, std_ms, p50_ms, p90_ms, p95_ms, p99_ms, max_ms;
    double age_ms; /* of the newest sample */
    bool estimate; /* from histogram buckets, or from a join that is a guess */
};

/* For a distribution of milliseconds. Borrows the names. */
struct latency_row latency_row_of(const char *name, const char *source,
                                  const struct distribution *distribution);
