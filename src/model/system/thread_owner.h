/* From a thread's id to its process. Any source may ask; the one that reads /proc answers. */
#pragma once

#include "model/system/process.h"

enum {
    THREAD_OWNER_LIMIT = 8192
};

struct thread_owner {
    int tid;
    int pid; /* 0 while it is unknown, and if the thread is gone */
    nanos asked, answered;
};

/*
 * The process that the thread belongs to; NULL for a stale id, and for a thread other than the
 * first of its process until the next poll of /proc. Costs one or two lookups in a hash map.
 */
const struct process *thread_owner_ask(struct model *model, int tid);

/* Calls `look_up`, which returns a pid or 0, for the new questions and for some old ones. */
void thread_owners_answer(struct model *model, int (*look_up)(int tid, void *context),
                          void *context);
