/* Reads a group's limits, and what they cost it, from either version of cgroups. */
#pragma once

#include "source/proc/limits/hierarchy.h"

/* What this source keeps about each group, behind the model's part. Totals are NaN if unknown. */
struct group_notes {
    struct cgroup group;
    bool is_held;            /* by a membership, or by a group below it */
    bool is_active;          /* a process in it or below has run, or is looked at closely */
    nanos read_at;           /* 0 before the first reading */
    nanos limits_read_at;    /* these change seldom */
    unsigned limits_read_of; /* the controllers that it had then */
    double memory_limit_mib, task_limit;
    double cpu_seconds, periods, cut_periods, throttled_seconds;
    double memory_slowdowns, refaults, kills, refused_tasks;
};

/* Makes every figure unknown. */
void group_files_forget(struct group_notes *notes);
void group_files_read(const struct hierarchy *hierarchies, struct proc_context *context,
                      struct group_notes *notes);
/* These two are also part of that. */
void group_files_read_kills(const struct hierarchy *hierarchies, struct proc_context *context,
                            struct group_notes *notes);
bool group_files_read_frozen(const struct hierarchy *hierarchies, struct proc_context *context,
                             const struct cgroup *group);
