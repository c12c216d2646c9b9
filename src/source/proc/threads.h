/* The threads of an inspected process, and where their time went. */
#pragma once

#include "source/proc/context.h"
#include "source/proc/task.h"

enum {
    NOTABLE_WAIT_PERCENT = 10, /* from which a thread counts as waiting for a core */
    FLAT_OUT_PERCENT = 85,     /* running or waiting to, from which it counts as never resting */
};

/* For the screen, shares the quiet threads out among frames if very many are inspected. */
void threads_plan(struct proc_context *context);
/* Whether what is added up over all threads of a quiet process waits for its turn too. */
bool threads_can_wait(const struct proc_context *context, const struct task *task);
/* Brings the notes' threads up to date. Those that have not run are read only now and then. */
void threads_measure(struct proc_context *context, struct task *task);
/* Of all threads together. */
double threads_wait_percent(const struct task_notes *notes);
double threads_wait_per_run_ms(const struct task_notes *notes);
/* Copies them into the detail's rows. */
void threads_publish(struct task *task);
bool threads_read_stat(struct proc_context *context, int pid, int tid, struct task_stat *stat);
void threads_free(struct task_notes *notes);
