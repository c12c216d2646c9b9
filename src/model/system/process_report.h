/* Processes as a recording lists them every so often, for a model that has no /proc. */
#pragma once

#include "model/system/process.h"

struct process_report {
    int pid, parent_pid, thread_count, core;
    char state;
    const char *comm;
    const char *command;     /* arguments joined by spaces; NULL if there is none */
    double cpu_seconds;      /* a running total, user and system together */
    double reaped_seconds;   /* the same, of the children that it has waited for */
    double rss_mib, pss_mib; /* the second is 0 if the list does not say */
    double start_seconds;    /* since boot */
};

/*
 * Replaces the model's processes with a complete list that was taken at `time`. Rates come from
 * the list before. Only one source may fill a model's processes.
 */
void processes_report(struct model *model, const struct process_report *reports, size_t count,
                      nanos time);
