/*
 * Who holds the mutex that a thread has long waited for. A mutex of glibc names its owner, so this
 * reads those twelve bytes of the process's memory, which needs the same right as its `syscall`.
 */
#pragma once

#include "base/worker.h"
#include "model/model.h"
#include "model/threads/thread_log.h"

/* Once a frame. Reading memory can block, so the answers reach the logs by worker_collect. */
void lock_holders_ask(struct model *model, const char *root, struct worker *worker);
