/* Each process's share of a core over the frame, and the time that it waited for one. */
#pragma once

#include "source/proc/thread_waits.h"

/* The wait of an inspected process is left to its threads. */
void rates_measure(struct thread_waits *waits, struct proc_context *context);
