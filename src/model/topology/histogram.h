/* A distribution that a source has already reduced: to counts in buckets, or to a few quantiles. */
#pragma once

#include <stdbool.h>

#include "model/series.h"

enum {
    HISTOGRAM_POINT_LIMIT = 512
};

struct histogram_point {
    double at;    /* a bucket's upper bound, or a quantile from 0 to 1 */
    double value; /* the observations up to that bound so far, or the quantile's value */
};

struct histogram {
    char *name, *unit;
    double ms_per_unit; /* 0 unless it measures durations */
    bool is_summary;    /* its points are quantiles */
    unsigned listed;    /* see pipeline_unlist */

    /* The reading being put together. */
    ARRAY(struct histogram_point) points;
    double sum, count;

    ARRAY(struct histogram_point) last_points; /* of the newest whole reading, in order */
    struct ring readings;
};

struct histogram *histogram_create(const char *name);
void histogram_add_point(struct histogram *histogram, double at, double value);
/* Keeps the reading that was put together. A reset, or other buckets, start a new baseline. */
void histogram_commit(struct histogram *histogram, nanos time, size_t most_readings);
void histogram_clear(struct histogram *histogram);
void histogram_free(void *histogram);

/* In the histogram's own unit. `count` is NaN until there are two readings. */
struct histogram_figures {
    double count, mean, min, max, p50, p90, p95, p99;
    nanos time; /* of the newest reading; LONG_AGO without one */
};

struct histogram_figures histogram_measure(const struct histogram *histogram, struct period window);
