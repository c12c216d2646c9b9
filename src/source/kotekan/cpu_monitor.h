/* Stage CPU from kotekan's own monitor, which reports a thread's last figure for ever. */
#pragma once

#include "source/kotekan/document.h"

/* A thread that the monitor has not sampled for this long has ended. */
#define CPU_SAMPLE_LIFE (2500 * MILLISECOND)

typedef ARRAY(int) tid_list;

/* The parts of a tracker's name in the pseudo-stage: STAGE|TID|usr, or STAGE|TID|sys. */
struct cpu_tracker_name {
    size_t stage_length;
    int tid;
    bool is_system;
};

bool cpu_monitor_split_name(const char *name, struct cpu_tracker_name *parts);
/* Replaces the list, from a reply to /trackers. */
void cpu_monitor_find_ended(const cJSON *trackers, tid_list *ended);
/*
 * Takes in a reply to /cpu_ult, for the stages whose threads are not known: the monitor misses
 * workers. Returns false, and changes no figure, if the monitor is off.
 */
bool cpu_monitor_read(struct pipeline *pipeline, const cJSON *threads, const tid_list *ended);
