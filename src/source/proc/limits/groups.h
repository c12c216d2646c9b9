/*
 * Which cgroups the processes are in. That is read for those that are busy or looked at; the groups
 * themselves only for those that are looked at closely, unless the user's attention is on them all.
 */
#pragma once

#include "source/proc/limits/group_files.h"
#include "source/proc/task.h"

struct group_reader {
    struct hierarchy hierarchies[CONTROLLER_COUNT];
    bool has_looked;        /* for those */
    struct map memberships; /* by the text of a process's `cgroup` */
    nanos real_time_read_at;
};

/* Reads which groups the process is in. */
void groups_place(struct group_reader *reader, struct proc_context *context, struct task *task);
void groups_follow(struct group_reader *reader, struct proc_context *context);
/* Also takes the groups out of the model. */
void groups_free(struct group_reader *reader, struct model *model);
