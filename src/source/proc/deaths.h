/* How watched processes end. */
#pragma once

#include <sys/wait.h>

#include "source/proc/limits/groups.h"
#include "source/proc/machine/paging.h"
#include "source/proc/task.h"

/* Readies the watched processes, while they live, for deaths_status. */
void deaths_prepare(struct proc_context *context);
/* Of a process that has ended, as wait(2) gives it; -1 if the kernel does not tell. */
int deaths_status(struct proc_context *context, const struct task *task);

/* Negative for a signal, and 0 for a status that is unknown. */
static inline int exit_code_of(int status)
{
    return status < 0 ? 0 : WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

/* Notes in the model the processes that were looked at and have ended, before they are removed. */
void deaths_note(struct proc_context *context, const struct group_reader *groups,
                 struct paging *paging);
