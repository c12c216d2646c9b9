/* Time, always in nanoseconds, from a clock that tests and replays can replace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef int64_t nanos;

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define NEVER INT64_MAX
#define LONG_AGO (INT64_MIN / 2) /* halved, so that `now - LONG_AGO` cannot overflow */

enum time_base {
    TIME_MONOTONIC,
    TIME_BOOT, /* monotonic, plus the time spent suspended */
    TIME_WALL, /* since the Unix epoch */
    TIME_BASE_COUNT,
};

struct clock {
    nanos (*read)(const struct clock *clock, enum time_base base);
};

/* Stands still until its owner moves it. */
struct manual_clock {
    struct clock clock;
    nanos now;
    nanos offsets[TIME_BASE_COUNT];
};

extern const struct clock system_clock;

/* The CPU time that the calling thread has taken. */
nanos thread_cpu_time(void);

struct manual_clock manual_clock_at(nanos now, nanos wall);

static inline nanos clock_now(const struct clock *clock)
{
    return clock->read(clock, TIME_MONOTONIC);
}

static inline nanos nanos_min(nanos a, nanos b)
{
    return a < b ? a : b;
}

static inline nanos nanos_max(nanos a, nanos b)
{
    return a > b ? a : b;
}

/* For qsort: of times, or of items that begin with one. */
static inline int nanos_compare(const void *left, const void *right)
{
    const nanos a = *(const nanos *)left, b = *(const nanos *)right;

    return (a > b) - (a < b);
}

static inline double to_seconds(nanos time)
{
    return (double)time / 1e9;
}

static inline double to_ms(nanos time)
{
    return (double)time / 1e6;
}

/* Rounds to nearest and saturates at about 146 years; NaN gives 0. */
nanos from_seconds(double seconds);

enum {
    TIME_TEXT_SIZE = 40
};

/* These write to `out` and return it. */
char *time_format_iso(char out[TIME_TEXT_SIZE], nanos wall);   /* 2026-01-31T14:02:11.250Z */
char *time_format_local(char out[TIME_TEXT_SIZE], nanos wall); /* 14:02:11 */
char *time_format_dated(char out[TIME_TEXT_SIZE], nanos wall); /* 2026-01-31 14:02:11 +0100 */
char *time_format_stamp(char out[TIME_TEXT_SIZE], nanos wall); /* 20260131-140211, local */
char *time_format_span(char out[TIME_TEXT_SIZE], nanos span);  /* 350 ms, 4.2 s, 3 min, 2.5 h */

/* Accepts a fraction, and either Z or an offset. */
bool time_parse_iso(const char *text, nanos *wall);
