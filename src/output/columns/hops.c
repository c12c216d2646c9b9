#include "output/columns/columns.h"

#define ROW struct hop_row
static const struct column columns[] = {
    {COLUMN("name", "HOP", TEXT, name, 19, 0, "the hop"), .widest = 24, .identity = true},
    {COLUMN("meanMs", "NOW", FIXED, mean_ms, 6, 0, "its mean over the last second"), .decimals = 1,
     .spark = true},
    {COLUMN("p50Ms", "P50", FIXED, p50_ms, 6, 1, "its median over the window"), .decimals = 1},
    {COLUMN("p95Ms", "P95", FIXED, p95_ms, 6, 5, "its 95th percentile"), .decimals = 1},
    {COLUMN("p99Ms", "P99", FIXED, p99_ms, 6, 2, "its 99th percentile"), .decimals = 1},
    {COLUMN("maxMs", "MAX", FIXED, max_ms, 6, 4, "its maximum"), .decimals = 1},
    {COLUMN("totalMeanMs", "TOTAL", FIXED, total_mean_ms, 6, 0,
            "the running total's mean over the last second"),
     .decimals = 1},
    {COLUMN("totalP50Ms", "T.P50", FIXED, total_p50_ms, 6, 4, "the running total's median"),
     .decimals = 1},
    {COLUMN("totalP95Ms", "T.P95", FIXED, total_p95_ms, 6, 6, "its 95th percentile"),
     .decimals = 1},
    {COLUMN("totalP99Ms", "T.P99", FIXED, total_p99_ms, 6, 3, "its 99th percentile"),
     .decimals = 1},
    {COLUMN("lost", "LOST", FIXED, lost, 4, 1, "frames that never made this hop"),
     .counts_mishaps = true},
    {COLUMN("negative", "NEG", FIXED, negative, 3, 3, "frames whose stamps went backwards here"),
     .counts_mishaps = true},
    {COLUMN("clockMismatches", "SKEWED", FIXED, clock_mismatches, 6, 3,
            "frames whose two stamps came from different clocks"),
     .counts_mishaps = true},
    {COLUMN("estimate", "EST", FLAG, estimate, 3, 2, "the hop is an estimate")},
    {COLUMN("sharePercent", "SHARE%", FIXED, share_percent, 6, 2,
            "its share of the end-to-end time")},
    {DATA_COLUMN("source", TEXT, source, "the source whose chain it is"), .identity = true},
};

const struct table hop_table = {TABLE("hops", "Hops", columns)};
#undef ROW

#define ROW struct item_hop_row
static const struct column item_hop_columns[] = {
    {DATA_COLUMN("name", TEXT, name, "the hop"), .identity = true},
    {DATA_COLUMN("ms", FIXED, ms, "the time that it took this frame")},
};

static const struct table item_hop_table = {TABLE("hops", "Hops", item_hop_columns)};
#undef ROW

#define ROW struct slow_item_row
static const struct column slow_item_columns[] = {
    {DATA_COLUMN("frameId", FIXED, id, "the camera's number for the frame"), .identity = true},
    {DATA_COLUMN("time", TIME, time, "when it began")},
    {DATA_COLUMN("totalMs", FIXED, total_ms, "from its first stamp to its last")},
    {DATA_COLUMN("hops", LIST, hops, "those that it made"), .table = &item_hop_table},
};

const struct table slow_item_table = {TABLE("slowestFrames", "Slowest frames", slow_item_columns)};
