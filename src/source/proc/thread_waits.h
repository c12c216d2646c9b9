/* The kernel counts the wait for a core by thread, so a process's is the sum of its threads'. */
#pragma once

#include "source/proc/context.h"

enum {
    THREADS_OF_ONE_PROCESS = 128 /* the most that are worth summing */
};

/* The threads of the processes that were summed lately. All zero is empty. */
struct thread_waits {
    struct map lists; /* by pid */
};

/* The total so far, or -1. Sets the count of turns at the same moment. */
nanos thread_waits_sum(struct thread_waits *waits, struct proc_context *context,
                       const struct process_row *process, uint32_t *turns);
/* Forgets the processes that have not been summed since the last call. */
void thread_waits_tidy(struct thread_waits *waits);
void thread_waits_free(struct thread_waits *waits);
