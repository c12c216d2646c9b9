/*
 * Eight hours of a process's memory in under 2 KiB, and whether it leaks. Each level keeps the
 * lowest value of ever longer steps, so that what is taken and given back leaves no mark.
 */
#pragma once

#include <stdbool.h>

#include "model/series.h"

enum {
    TREND_LEVELS = 5
};

struct memory_reading {
    nanos time;
    nanos age; /* of the process */
    double mib;
    double reserved_mib; /* what it has mapped to write to, touched or not; NaN if unknown */
    double peak_mib;     /* the most that it has ever held; NaN if unknown */
    bool is_flat_out;    /* it computes without a rest */
};

struct growth {
    double mib_per_minute; /* 0 if there is no steady growth; NaN if it is too soon to say */
    double mib;            /* gained since `since` */
    nanos since;
};

struct trend {
    struct ring levels[TREND_LEVELS]; /* the newest step of each is still open */
    double peak_mib;
    double released_peak_mib; /* the highest peak from which it has come down again */
    struct growth growth;
};

void trend_init(struct trend *trend);
/* Also brings `growth` up to date. */
void trend_add(struct trend *trend, const struct memory_reading *reading);
void trend_free(struct trend *trend);
