/* The statistics of a trace's spans, grouped into scopes. */
#pragma once

#include "base/error.h"
#include "model/trace.h"

#define SCOPE_PATH_SEPARATOR "/"

enum scope_grouping {
    SCOPES_BY_NAME,
    SCOPES_BY_PATH, /* the names of the enclosing spans, then its own */
};

struct scope_row {
    const char *name;
    bool async; /* its spans belong to no thread, and so have no self time */
    double count;
    double total_ms, self_ms;
    double min_ms, max_ms, mean_ms, std_ms;
    double p5_ms, p25_ms, p50_ms, p75_ms, p95_ms, p99_ms, iqr_ms;
    double best_mean_ms, worst_mean_ms; /* of the shortest and the longest 5%, rounded up */

    /* The slowest call: good until the trace changes. */
    const struct span *slowest;
    const struct track *slowest_track; /* NULL for an async scope */
};

struct scopes {
    enum scope_grouping grouping;
    ARRAY(struct scope_row) rows; /* those of threads, then the async ones */
    size_t thread_rows;
    struct arena arena;
};

/*
 * Measures the spans of a settled trace that ended after `since`; INT64_MIN takes them all. Fails
 * only on too many paths. Either way the result needs scopes_free.
 */
bool scopes_measure(const struct trace *trace, enum scope_grouping grouping, nanos since,
                    struct scopes *scopes, struct error *error);
void scopes_free(struct scopes *scopes);
