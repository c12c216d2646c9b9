/* Where a thread may run and at what priority, and changes to either. */
#pragma once

#include "source/proc/context.h"
#include "source/proc/task.h"

enum {
    AFFINITY_SIZE = 256
};

/* As a list of cores, in `out`; NULL if it cannot be read. */
const char *placement_affinity(struct proc_context *context, int pid, int tid,
                               char out[AFFINITY_SIZE]);
/* Updates the thread's row from its `stat` and its affinity, and notes a change. */
void placement_follow(struct proc_context *context, struct task *task, struct thread *thread);

/* Whether its first thread may run on one core only. */
bool placement_is_pinned(struct proc_context *context, int pid);

static inline bool placement_is_one_core(const char *affinity)
{
    return !strpbrk(affinity, ",-");
}
