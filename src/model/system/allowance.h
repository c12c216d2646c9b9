/* How much is used of something that has a limit, and when it will run out. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/clock.h"

enum allowance_kind {
    ALLOWANCE_MEMORY, /* in MiB */
    ALLOWANCE_TASKS,
    ALLOWANCE_DESCRIPTORS,
    ALLOWANCE_SPACE, /* in MiB */
    ALLOWANCE_FILES, /* the inodes of a filesystem */
};

enum {
    ALLOWANCE_LEVELS = 3,
    ALLOWANCE_MARKS = 8,
};

/* The least that was used in each of the latest steps of one length, the oldest first. */
struct allowance_marks {
    unsigned count;
    nanos times[ALLOWANCE_MARKS];
    float used[ALLOWANCE_MARKS];
};

/* All zero is one that has not been read. */
struct allowance {
    nanos time;
    double used, limit; /* the limit is 0 if there is none */
    nanos full_since;   /* 0 unless it is turning requests down */
    nanos full_at;      /* when it last did */
    double per_second;  /* steady growth that would reach the limit soon; otherwise 0 */
    nanos growing_since;

    double released_peak, peak;
    struct allowance_marks levels[ALLOWANCE_LEVELS];
};

/* An unknown use or limit, or an infinite one, clears it. */
void allowance_report(struct allowance *allowance, nanos now, double used, double limit,
                      bool is_full);

static inline double allowance_share(const struct allowance *allowance)
{
    return allowance->limit > 0 ? allowance->used / allowance->limit : 0;
}

static inline double allowance_left(const struct allowance *allowance)
{
    return fmax(allowance->limit - allowance->used, 0);
}

/* In seconds, from when it was read; infinite if it is not running out. */
static inline double allowance_lasts(const struct allowance *allowance)
{
    return allowance->per_second > 0 ? allowance_left(allowance) / allowance->per_second : INFINITY;
}
