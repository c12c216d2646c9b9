/* The machine's cores, memory, load and pressure. */
#pragma once

#include "source/proc/discovery.h"

/* Reads what does not change, and returns whether the kernel reports pressure. */
bool gauges_open(struct proc_context *context);
/* The same files count forks, so this returns the mark too. */
struct fork_mark gauges_read(struct proc_context *context, bool pressure);
struct fork_mark gauges_read_forks(struct proc_context *context);
