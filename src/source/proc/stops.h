/*
 * The time that processes spend stopped or frozen. The kernel does not count it, so their state is
 * looked at whenever the loop is awake anyway, and more often once a stop has been seen.
 */
#pragma once

#include "source/proc/limits/groups.h"

struct stops {
    nanos looked_at;
    nanos next_look; /* NEVER unless a stop was seen lately */
    size_t turn;
    uint32_t jitter;
};

/* Does nothing if the last look was only a moment ago. */
void stops_look(struct stops *stops, const struct group_reader *groups,
                struct proc_context *context);
/* Sums up the looks for a frame. */
void stops_review(struct stops *stops, struct proc_context *context);
