/* One quantity that a stage measures. */
#pragma once

#include <stdbool.h>

#include "model/series.h"

enum {
    TRACKER_SAMPLE_LIMIT = 16384
};

struct tracker_row {
    const char *name;
    const char *unit;
    double current, avg, std, min, max; /* in that unit */
    double p50, p95, p99;
    nanos sampled_at; /* wall time of `current`; 0 if unknown */
    double old_ms;    /* the age of `current`, if the next is overdue */
};

/* The last reading of a total that only rises. All zero is one that has not been read. */
struct counter {
    bool known;
    nanos time;
    double total;
};

struct tracker {
    char *name, *unit;
    char *series_name;     /* names its latency row instead of STAGE.TRACKER, unless it is NULL */
    struct series samples; /* on the model's clock; they can arrive long after they were taken */
    uint64_t added;        /* samples ever, for a reader that wants each of them once */
    double ms_per_unit;    /* 0 unless it is a duration, and so also a latency row */
    bool is_of_means;      /* each sample is the mean of many items, so percentiles are estimates */
    double current;
    nanos current_at; /* LONG_AGO if unknown */

    /* Where the source has none of its own, the statistics are taken over the window. */
    bool has_statistics;
    double avg, std, min, max;

    /* For the source. */
    unsigned listed;        /* see pipeline_unlist */
    struct counter counter; /* when the samples are the rate of a total */
    uint32_t newest_ties;   /* how many samples share the newest one's time */
};

struct tracker *tracker_create(const char *name);
void tracker_set_unit(struct tracker *tracker, const char *unit);
void tracker_add(struct tracker *tracker, nanos time, double value);
/* Forgets the samples and the figures. */
void tracker_clear(struct tracker *tracker);
void tracker_free(void *tracker);

/* 0 for a unit that is not one of time. */
double unit_in_ms(const char *unit);
/* The row for people: if it is of durations, in the unit that suits their size. */
struct tracker_row tracker_row_readable(const struct tracker_row *row);
/* The rise a second since the last reading. NaN for the first, and after a reset. */
double counter_advance(struct counter *counter, nanos time, double total);
