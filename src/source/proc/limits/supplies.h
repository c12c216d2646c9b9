/* Schedules the reading of what the watched processes hold, and puts the answers in the model. */
#pragma once

#include "base/worker.h"
#include "source/proc/context.h"

struct supplies {
    struct worker *worker; /* NULL until there is something to read */
};

void supplies_advance(struct supplies *supplies, struct proc_context *context);
void supplies_wait(const struct supplies *supplies, struct waitset *set);
void supplies_collect(struct supplies *supplies);
/* Fills in the death if a filesystem that the process had mapped was full. */
void supplies_explain_bus_error(struct proc_context *context, const struct process *process,
                                struct death *death);
void supplies_free(struct supplies *supplies);
