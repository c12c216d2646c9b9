/* The hops that one item takes from end to end, joined item by item. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "model/series.h"

enum {
    HOP_LIMIT = 8
};

struct hop_row {
    const char *name;
    double mean_ms, total_mean_ms; /* over the last second; the total runs up to this hop's end */
    double p50_ms, p95_ms, p99_ms, max_ms;
    double total_p50_ms, total_p95_ms, total_p99_ms;
    double share_percent;  /* of the end-to-end time */
    double lost, negative; /* items since pipetop attached: ended before this hop; went backwards */
    bool estimate;
};

struct hop {
    const char *name;
    bool estimate;
};

/* An item that has reached the end or has been given up. */
struct journey {
    nanos finished; /* the model's time */
    uint32_t id;
    nanos stamps[HOP_LIMIT + 1]; /* hop i runs from stamp i to stamp i + 1; 0 for never */
};

struct chain {
    size_t hop_count; /* 0 without a source that knows a chain */
    struct hop hops[HOP_LIMIT];
    struct ring journeys; /* of struct journey */
};

struct model;
struct frame;

void chain_init(struct chain *chain);
/* Adds the hops, and their latency rows over `window`. Returns the end-to-end mean, or NaN. */
double chain_snapshot(const struct model *model, struct period window, struct frame *frame);
void chain_free(struct chain *chain);
