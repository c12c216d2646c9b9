#include "output/columns/columns.h"

#define ROW struct field_row
static const struct column columns[] = {
    {COLUMN("name", "NAME", PATH, name, 16, 0, "the service and its field"), .widest = 64,
     .identity = true},
    {DATA_COLUMN("source", TEXT, source, "the bus that carries it"), .identity = true},
    {COLUMN("value", "VALUE", NUMBER, value, 9, 0, "in the newest message"), .spark = true},
    {COLUMN("label", "LABEL", TEXT, label, 8, 1, "the name of an enum's value"), .widest = 24},
    {COLUMN("count", "N", FIXED, count, 5, 3, "values in the window")},
    {COLUMN("min", "MIN", NUMBER, min, 9, 1, "the least of them")},
    {COLUMN("mean", "MEAN", NUMBER, mean, 9, 2, "their mean")},
    {COLUMN("p50", "P50", NUMBER, p50, 9, 4, "their median")},
    {COLUMN("p95", "P95", NUMBER, p95, 9, 4, "their 95th percentile")},
    {COLUMN("max", "MAX", NUMBER, max, 9, 1, "the greatest")},
    {COLUMN("oldMs", "OLD", SPAN, old_ms, 6, 0, "the value's age, once the next is overdue")},
};

const struct table field_table = {TABLE("fields", "Fields", columns)};
