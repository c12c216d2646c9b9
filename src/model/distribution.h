/* Statistics of a set of samples. Percentile q interpolates linearly at index (n - 1) q. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "model/capture/missing.h"

struct distribution {
    size_t count;
    double min, mean, max; /* these and the rest are NaN without samples */
    double std;            /* by n - 1, so it takes two samples */
    double p50, p90, p95, p99;
    uint32_t missing[MISSING_REASON_COUNT];
    bool estimate; /* the percentiles are a sketch's */
};

/* Collects the samples of one distribution. All zero is an empty tally. */
struct tally {
    ARRAY(double) values;
    uint32_t missing[MISSING_REASON_COUNT];
    size_t exact_limit;    /* more samples than this go into a sketch; 0 for no limit */
    struct sketch *sketch; /* see model/sketch.h */
};

/* A value that is not finite is counted under its reason. */
void tally_add(struct tally *tally, double value);
/* Leaves the tally empty, its memory freed. */
struct distribution tally_finish(struct tally *tally);

/* Reorders the values, which must be finite; linear time. NaN if there are none. */
double percentile_of(double *values, size_t count, double quantile);

static inline struct distribution no_samples(void)
{
    return tally_finish(&(struct tally){0});
}
