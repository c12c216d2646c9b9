/* The means that `why` sets side by side: during the trouble, and while all was well. */
#pragma once

#include "model/frame.h"

enum why_figure {
    WHY_RUNNING, /* of the process, in percent of one core */
    WHY_WAITING,
    WHY_BLOCKED,
    WHY_STOPPED,
    WHY_RATE, /* of the stage; a service's finding gives its own */
    WHY_BYTES,
    WHY_STAGE_CPU, /* if that is only a part of its process */
    WHY_CPU,       /* of the machine */
    WHY_MEMORY,
    WHY_DISK_MS,
    WHY_TEMPERATURE,
    WHY_FIGURE_COUNT,
};

struct means {
    size_t frames;
    double sums[WHY_FIGURE_COUNT];
    size_t counts[WHY_FIGURE_COUNT];
};

/* Whose figures they are. Any part may be absent. */
struct focus {
    int pid;
    const char *name, *source; /* of a stage */
};

void means_add(struct means *means, const struct frame *frame, struct focus focus);
/* NaN if it was never known. */
double means_of(const struct means *means, enum why_figure figure);
/* What the process's three shares leave of one core. */
double means_asleep(const struct means *means);
