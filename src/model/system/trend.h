/*
 * Eight hours of a process's memory in under 2 KiB, and whether it is growing steadily. Each level
 * keeps the lowest value of ever longer steps, so that what is taken and given back leaves no mark.
 */
#pragma once

#include <stdbool.h>

#include "model/series.h"

enum {
    TREND_LEVELS = 5
};

struct growth {
    double mib_per_minute; /* 0 if there is no steady growth; NaN if it is too soon to say */
    double mib;            /* gained since `since` */
    nanos since;
};

struct trend {
    struct ring levels[TREND_LEVELS]; /* of struct sample; the newest step is still open */
    double peak_mib;
    double released_peak_mib; /* the highest peak from which it has come down again */
    struct growth growth;
};

void trend_init(struct trend *trend);
/* Also brings `growth` up to date. */
void trend_add(struct trend *trend, nanos time, double mib);
void trend_free(struct trend *trend);
