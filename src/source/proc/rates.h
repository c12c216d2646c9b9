/* Each process's share of a core over the frame, and the time that it waited for one. */
#pragma once

#include "source/proc/context.h"

/* The wait of an inspected process is left to its threads. */
void rates_measure(struct proc_context *context);
