/* What the kernel does when memory is short. */
#pragma once

#include "source/proc/context.h"

/* All zero has not been read. */
struct paging {
    bool is_known;
    double kills;
    nanos killed_at; /* when a process was last killed for memory; or 0 */
};

void paging_read(struct paging *paging, struct proc_context *context, bool wanted);
