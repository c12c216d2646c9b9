/* What the kernel does when memory is short. */
#pragma once

#include "source/proc/context.h"

/* All zero has not been read. */
struct paging {
    bool is_known;
    double kills, swapped_in;
    nanos killed_at; /* when a process was last killed for memory; or 0 */
};

void paging_read_kills(struct paging *paging, struct proc_context *context);
/* Once a frame. It also finds the processes whose faults are served from swap. */
void paging_follow(struct paging *paging, struct proc_context *context, bool wanted);
