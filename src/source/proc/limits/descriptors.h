/* How many descriptors a process holds, against its limit. */
#pragma once

#include "source/proc/context.h"
#include "source/proc/task.h"

void descriptors_measure(struct proc_context *context, const struct task *task);
