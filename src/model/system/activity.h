/*
 * When a process ran, so that a capture can be made of processes that nobody asked to watch. Only
 * readings that show a change are kept: between them the process stood still.
 */
#pragma once

#include "model/system/process.h"

struct activity_point {
    nanos time;
    nanos cpu_time;
    uint32_t ticks; /* wraps; only differences count */
    float rss_mib;
};

struct activity {
    struct ring points; /* of struct activity_point; the oldest is a baseline */
    nanos first_seen;

    /* Set once the process has ended. */
    nanos last_seen;
    int pid;
    uint64_t start_ticks;
    char *name, *comm;
};

/* Notes that the process has run since `before`, when its RSS was `rss_before_mib`. */
void activity_record(struct process *process, const struct process_reading *before,
                     double rss_before_mib);
/* Frees the activity of a process that has been still for longer than any capture. */
void activity_expire(struct process *process, nanos now);
/* Takes the activity from a process that has ended, and keeps it if it is among the busiest. */
void activity_retire(struct model *model, struct process *process);
/* CPU time used in the period, in seconds. */
double activity_cpu_seconds(const struct activity *activity, struct period period,
                            long ticks_per_second);
void activity_free(struct activity *activity);

static inline const struct activity_point *activity_at(const struct activity *activity,
                                                       size_t index)
{
    return ring_at(&activity->points, index);
}
