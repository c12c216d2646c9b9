/* The name of each thread's stage. The threads of a pool share one. */
#pragma once

#include "model/model.h"
#include "model/threads/thread_log.h"

/*
 * Sets the label, the source and the expected rate of each log of the process. A lone thread is its
 * process's own node; the others get nodes of `own`.
 */
void threads_name(struct model *model, const struct process *process,
                  const struct source_state *own);
