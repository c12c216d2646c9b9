/* How watched processes end. */
#pragma once

#include "source/proc/context.h"
#include "source/proc/task.h"

/* Readies the watched processes, while they live, for deaths_status. */
void deaths_prepare(struct proc_context *context);
/* Of a process that has ended, as wait(2) gives it; -1 if the kernel does not tell. */
int deaths_status(struct proc_context *context, const struct task *task);
