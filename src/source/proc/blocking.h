/*
 * The time that watched threads spend blocked in the kernel. Few kernels count it, so when there is
 * a hint of it, their state is probed some forty times a second for a short while.
 */
#pragma once

#include "source/proc/context.h"

struct blocking {
    nanos next_probe; /* NEVER while nothing is probed */
    uint32_t jitter;
};

/* Sums up the probes for a frame and decides whom to probe next. Returns whether one is blocked. */
bool blocking_review(struct blocking *blocking, struct proc_context *context);
/* Does nothing before `next_probe`. */
void blocking_probe(struct blocking *blocking, struct proc_context *context);
