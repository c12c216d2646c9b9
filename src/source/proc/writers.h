/* Which process is writing most to the disks. */
#pragma once

#include "source/proc/context.h"

struct writer {
    int pid;
    double bytes;
};

struct writers {
    ARRAY(struct writer) all; /* at the last frame */
};

/* Costs a read for each process that ran, so it does nothing unless the answer is `wanted`. */
void writers_find_top(struct writers *writers, struct proc_context *context, bool wanted);
void writers_free(struct writers *writers);

/* What a process has sent towards a disk so far; NaN if it may not be read. */
double writers_bytes_of(struct proc_context *context, int pid);
