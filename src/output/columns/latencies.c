#include "output/columns/columns.h"

#define ROW struct latency_row
static const struct column columns[] = {
    {COLUMN("name", "NAME", PATH, name, 16, 0, "what was timed"), .widest = 64, .identity = true},
    {COLUMN("source", "SOURCE", TEXT, source, 9, 7, "where the samples came from"), .widest = 24,
     .identity = true},
    {COLUMN("count", "N", FIXED, count, 5, 2, "samples in the window")},
    {COLUMN("minMs", "MIN", FIXED, min_ms, 6, 6, "the shortest"), .decimals = 2},
    {COLUMN("meanMs", "MEAN", FIXED, mean_ms, 6, 5, "the mean"), .decimals = 2},
    {DATA_COLUMN("stdMs", FIXED, std_ms, "the standard deviation")},
    {COLUMN("p50Ms", "P50", FIXED, p50_ms, 6, 0, "the median"), .decimals = 2},
    {COLUMN("p90Ms", "P90", FIXED, p90_ms, 6, 4, "the 90th percentile"), .decimals = 2},
    {COLUMN("p95Ms", "P95", FIXED, p95_ms, 6, 4, "the 95th percentile"), .decimals = 2},
    {COLUMN("p99Ms", "P99", FIXED, p99_ms, 6, 1, "the 99th percentile"), .decimals = 2,
     .spark = true},
    {COLUMN("maxMs", "MAX", FIXED, max_ms, 6, 1, "the longest"), .decimals = 2},
    {COLUMN("ageMs", "AGE ms", FIXED, age_ms, 6, 3, "age of the newest sample")},
    {COLUMN("estimate", "EST", FLAG, estimate, 3, 3, "the figures are estimates")},
};

const struct table latency_table = {TABLE("latencies", "Latency", columns)};
