/* The hops that one item takes from end to end, joined item by item. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "model/series.h"

enum {
    HOP_LIMIT = 8
};

/* Begins the name of every hop, and of a chain's total. */
#define HOP_PREFIX "hop."

/* Two stamps of one item that are further apart than this were not read from the same clock. */
#define SAME_CLOCK_LIMIT (60 * SECOND)

struct hop_row {
    const char *name;
    double mean_ms, total_mean_ms; /* over the last second; the total runs up to this hop's end */
    double p50_ms, p95_ms, p99_ms, max_ms;
    double total_p50_ms, total_p95_ms, total_p99_ms;
    double share_percent;  /* of the end-to-end time */
    double lost, negative; /* items since pipetop attached: ended before this hop; went backwards */
    double clock_mismatches; /* items whose stamps were too far apart to be of one clock */
    bool estimate;
    const char *source;
};

struct hop {
    const char *name;
    bool estimate;
    const struct service *service; /* whose message ends it; NULL until one has come */
    uint64_t lost, negative, clock_mismatches;
};

/* An item that has reached the end or has been given up. */
struct item_timing {
    nanos finished; /* the model's time */
    uint32_t id;
    nanos stamps[HOP_LIMIT + 1]; /* hop i runs from stamp i to stamp i + 1; 0 for never */
};

struct chain {
    size_t hop_count;
    bool thinned; /* most items were left out, so the lost ones cannot be counted */
    struct hop hops[HOP_LIMIT];
    const char *total_name;
    struct ring timings; /* of struct item_timing */
    ARRAY(struct item_timing) in_flight;
};

/* Means over the timings that finished in a second; NaN where there were none. */
struct chain_means {
    double hop_ms[HOP_LIMIT], total_ms[HOP_LIMIT];
    double end_to_end_ms; /* up to the last hop that any of them made */
    size_t longest_hop;
};

/* One item's times; NaN for what it did not make. */
struct item_times {
    double hop_ms[HOP_LIMIT], total_ms[HOP_LIMIT];
    double whole_ms; /* from the first stamp of the chain to the last */
};

struct frame;

void chain_init(struct chain *chain);
/* Keeps the timing, and counts its hops that went backwards or changed clocks. */
void chain_finish(struct chain *chain, const struct item_timing *timing);
struct chain_means chain_means(const struct chain *chain, nanos until);
struct item_times chain_item_times(const struct chain *chain, const struct item_timing *item);
/* From the hop's own times, and those of the running total up to its end. */
void hop_row_set_percentiles(struct hop_row *row, const struct distribution *own,
                             const struct distribution *total);
/* Adds the hops, and their latency rows over `window`. Returns the end-to-end mean, or NaN. */
double chain_snapshot(const struct chain *chain, const char *source, struct period window,
                      struct frame *frame);
void chain_free(struct chain *chain);
