#include "output/trace/scope_columns.h"

#include <strings.h>

#include "analysis/trace/scope_changes.h"

#define NAME_COLUMNS(type)                                                                         \
    {COLUMN("name", "NAME", type, name, 22, 0, "the scope's name, or its path"), .widest = 64,     \
     .identity = true},                                                                            \
    {                                                                                              \
        DATA_COLUMN("async", FLAG, async, "its spans belong to no thread"), .identity = true       \
    }
#define MS(key, title, field, priority, help)                                                      \
    {                                                                                              \
        COLUMN(key, title, NUMBER, field, 7, priority, help)                                       \
    }
#define PERCENT(key, title, field, priority, help)                                                 \
    {                                                                                              \
        COLUMN(key, title, FIXED, field, 7, priority, help), .decimals = 1                         \
    }

// clang-format off
#define ROW struct scope_row
#define SCOPE_COLUMNS                                                                              \
    {COLUMN("count", "COUNT", FIXED, count, 6, 0, "calls that began and ended")},                  \
    MS("totalMs", "TOTAL", total_ms, 0, "the sum of their durations, in ms like all that follow"), \
    MS("selfMs", "SELF", self_ms, 1, "the total, less the time in direct children"),               \
    MS("minMs", "MIN", min_ms, 5, "the shortest"),                                                 \
    MS("meanMs", "MEAN", mean_ms, 3, "the mean"),                                                  \
    MS("stdMs", "STD", std_ms, 6, "the sample standard deviation"),                                \
    MS("p5Ms", "P5", p5_ms, 9, "the 5th percentile"),                                              \
    MS("p25Ms", "P25", p25_ms, 10, "the 25th percentile"),                                         \
    MS("p50Ms", "P50", p50_ms, 2, "the median"),                                                   \
    MS("p75Ms", "P75", p75_ms, 10, "the 75th percentile"),                                         \
    MS("p95Ms", "P95", p95_ms, 2, "the 95th percentile"),                                          \
    MS("p99Ms", "P99", p99_ms, 4, "the 99th percentile"),                                          \
    MS("maxMs", "MAX", max_ms, 1, "the longest"),                                                  \
    MS("iqrMs", "IQR", iqr_ms, 8, "P75 less P25"),                                                 \
    MS("best5MeanMs", "BEST5%", best_mean_ms, 11, "the mean of the shortest 5%"),                  \
    MS("worst5MeanMs", "WORST5%", worst_mean_ms, 7, "the mean of the longest 5%")

static const struct column name_columns[] = {NAME_COLUMNS(TEXT), SCOPE_COLUMNS};
static const struct column path_columns[] = {NAME_COLUMNS(PATH), SCOPE_COLUMNS};

static const struct table scope_tables[] = {
    [SCOPES_BY_NAME] = {TABLE("scopes", "Scopes", name_columns), .sort_key = "totalMs"},
    [SCOPES_BY_PATH] = {TABLE("scopes", "Scopes", path_columns), .sort_key = "totalMs"},
};
#undef ROW

#define ROW struct scope_change
#define CHANGE_COLUMNS                                                                             \
    {COLUMN("status", "STATUS", ENUM, fate, 8, 0, "what became of its mean"),                      \
     .names = scope_fate_names},                                                                   \
    {COLUMN("countBefore", "N BEFORE", FIXED, count_before, 6, 4, "calls before")},                \
    {COLUMN("countAfter", "N AFTER", FIXED, count_after, 6, 4, "calls after")},                    \
    MS("meanBeforeMs", "MEAN BEFORE", mean_before_ms, 0, "the mean before"),                       \
    MS("meanAfterMs", "MEAN AFTER", mean_after_ms, 0, "the mean after"),                           \
    MS("meanDeltaMs", "DELTA", mean_delta_ms, 5, "the change in the mean"),                        \
    PERCENT("meanPercent", "MEAN%", mean_percent, 0, "the same, in percent"),                      \
    MS("p50DeltaMs", NULL, p50_delta_ms, 0, "the change in the median"),                           \
    PERCENT("p50Percent", "P50%", p50_percent, 3, "the same, in percent"),                         \
    MS("p95DeltaMs", NULL, p95_delta_ms, 0, "the change in the 95th percentile"),                  \
    PERCENT("p95Percent", "P95%", p95_percent, 1, "the same, in percent"),                         \
    MS("totalDeltaMs", "TOTAL DELTA", total_delta_ms, 2, "the change in the total"),               \
    PERCENT("totalPercent", NULL, total_percent, 0, "the same, in percent"),                       \
    MS("selfDeltaMs", "SELF DELTA", self_delta_ms, 6, "the change in self time"),                  \
    {COLUMN("withinNoise", "NOISE", FLAG, within_noise, 5, 0,                                      \
            "the means differ by less than two standard errors")},                                 \
    {DATA_COLUMN("weightMs", FIXED, weight_ms, "the change in the mean, times the calls after")},  \
    {DATA_COLUMN("before", OBJECT, before, "its statistics before"), .table = scope_tables},       \
    {DATA_COLUMN("after", OBJECT, after, "its statistics after"), .table = scope_tables}

static const struct column name_change_columns[] = {NAME_COLUMNS(TEXT), CHANGE_COLUMNS};
static const struct column path_change_columns[] = {NAME_COLUMNS(PATH), CHANGE_COLUMNS};

static const struct table change_tables[] = {
    [SCOPES_BY_NAME] = {TABLE("scopes", "Changes", name_change_columns), .sort_key = "weightMs"},
    [SCOPES_BY_PATH] = {TABLE("scopes", "Changes", path_change_columns), .sort_key = "weightMs"},
};
// clang-format on

const struct table *scope_table(enum scope_grouping grouping)
{
    return &scope_tables[grouping];
}

const struct table *scope_change_table(enum scope_grouping grouping)
{
    return &change_tables[grouping];
}

const struct column *scope_column_named(enum scope_grouping grouping, const char *name)
{
    static const char *const synonyms[][2] = {
        {"median", "p50"}, {"avg", "mean"},    {"average", "mean"},
        {"stddev", "std"}, {"calls", "count"}, {"path", "name"},
    };

    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (strcasecmp(name, synonyms[i][0]) == 0)
            name = synonyms[i][1];
    return table_guess_column(scope_table(grouping), name);
}
