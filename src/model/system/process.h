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
    double user_percent, system_percent; /* these add up to `cpu_percent` */
    const char *wchan;
    const char *affinity; /* as a list of cores: "0-2,7" */
    const char *policy;
    double priority;
};

/* What is read only for a process that is watched, or that the user has opened. */
struct process_detail {
    double anonymous_mib, file_mib, shared_mib;
    double blocked_percent, stopped_percent;
    double descriptors, descriptor_limit;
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
    const char *group, *unit; /* known once it has been busy, or looked at */
    double cpu_percent, wait_percent, rss_mib;
    double children_cpu_percent; /* of those that ended before it could be shown as theirs */
    double start_seconds;        /* since boot; with the pid it identifies the process */
    const char *awaited; /* if it is down, its name again, since then nothing else identifies it */
    double memory_percent, cpu_seconds;
    double kernel_priority, nice;
    double read_bytes_per_second, write_bytes_per_second; /* only while someone wants them */
    double wait_per_run_ms; /* the mean, in this frame, from being runnable to running */
    const struct process_detail *detail;
    bool watched, is_kernel_thread;
};

/* Running totals, as last read. */
struct process_reading {
    nanos time;
    nanos cpu_time;        /* by the process's CPU-time clock; negative if it has none */
    uint64_t ticks;        /* the same, as counted by the scheduler's tick */
    double reaped_seconds; /* the CPU time of the children that it has waited for */
};

struct process {
    struct process_row row; /* borrows its text from below */
    char *comm;             /* the kernel's name for it */
    char *title;            /* a better one from its command line, or NULL */
    char *command;
    uint64_t start_ticks;
    nanos first_seen;
    double pss_mib; /* its share of the memory that it maps; NaN unless a recording gives it */
    struct process_reading reading;
    const struct membership *membership; /* the source owns it; NULL until it is read */
    struct activity *activity;           /* NULL until it runs */
    struct inspection *inspection;       /* NULL unless it is looked at closely */
};

enum {
    COMMAND_LIMIT = 4096
};

struct model;
struct frame;

struct process_row process_row_unknown(int pid);
/* NULL if there is none. */
struct process *process_find(const struct model *model, int pid);
/* Whether a manager lists it, or the wrapper that started it. */
bool process_is_managed(const struct model *model, int pid);

/*
 * Adds a process of which nothing is known yet. `size` is that of a struct which begins with it;
 * the rest is zeroed, for the source's own use.
 */
struct process *process_add(struct model *model, int pid, size_t size);
/* Forgets all about it, because its pid now belongs to another. */
void process_reset(struct model *model, struct process *process, size_t size);
void processes_remove_if(struct model *model, bool (*gone)(struct process *process, void *context),
                         void *context);

void process_set_state(struct process *process, char letter);
/* Returns whether it changed, in which case the command line is dropped as out of date. */
bool process_set_comm(struct process *process, const char *comm);
/* `command` has its arguments joined by spaces; NULL or empty if there is none. */
void process_set_command(const struct model *model, struct process *process, const char *command);
/* Chooses `row.name` anew. */
void process_rename(struct process *process);

/* A state's letter as text that lasts; NULL if it is no letter. */
const char *process_state_name(char letter);

void processes_snapshot(const struct model *model, struct frame *frame);
void processes_free(struct model *model);
