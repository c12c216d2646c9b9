#include "output/columns/columns.h"

#define ROW struct source_row
static const struct column columns[] = {
    {COLUMN("name", "SOURCE", TEXT, name, 12, 0, "what is read"), .widest = 40, .identity = true},
    {COLUMN("type", "TYPE", TEXT, type, 10, 3, "proc, threads, bus, kotekan, prometheus or file")},
    {COLUMN("status", "STATUS", ENUM, status, 11, 0, "available, unavailable or error"),
     .names = source_status_names},
    {COLUMN("roundTripMs", "RTT ms", FIXED, round_trip_ms, 6, 1, "round trip of the last request"),
     .decimals = 1, .spark = true},
    {COLUMN("detail", "DETAIL", TEXT, detail, 16, 1, "what was found, or why nothing was"),
     .widest = 60},
    {COLUMN("worstFinding", "WORST FINDING", TEXT, worst_finding, 16, 2,
            "the likeliest cause among its findings"),
     .widest = 255},
};

static int trouble(const void *row)
{
    const ROW *source = row;

    return source->status == SOURCE_ERROR ? 2 : source->worst_finding != NULL;
}

const struct table source_table = {TABLE("sources", "Sources", columns), .trouble = trouble};
