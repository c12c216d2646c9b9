/* Processes and their threads. An idle process costs one of these and no history. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/map.h"
#include "model/series.h"

struct thread_row {
    int tid;
    int core;
    const char *name;
    const char *state;
    /* Where its time went since the last frame; what is left over it slept. */
    double cpu_percent, wait_percent, blocked_percent;
    const char *wchan;
    const char *affinity; /* as a list of cores: "0-2,7" */
    const char *policy;
    double priority;
};

/* What is read only for a process that is watched, or that the user has opened. */
struct process_detail {
    double anonymous_mib, file_mib, shared_mib;
    double blocked_percent;
    double major_faults_per_second;
    double write_bytes_per_second;
    double udp_drops;
    double growth_mib_per_minute;
    ARRAY(struct thread_row) threads;
};

struct process_row {
    int pid; /* -1 for a process that should run and does not */
    int parent_pid;
    int thread_count;
    int core;
    const char *name;
    const char *user;
    const char *state; /* the kernel's letter, or "down" */
    const char *command;
    double cpu_percent, wait_percent, rss_mib;
    double start_seconds; /* since boot; with the pid it identifies the process */
    const struct process_detail *detail;
    bool watched;
};

struct process {
    struct process_row row;
};

struct model;
struct frame;

/* NULL if there is none. */
struct process *process_find(const struct model *model, int pid);

void processes_snapshot(const struct model *model, struct frame *frame);
void processes_free(struct model *model);
