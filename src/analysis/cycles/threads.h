/* Takes up what is new in the threads' logs: cycles, late ones, and the figures of their nodes. */
#pragma once

#include "model/model.h"
#include "model/threads/thread_log.h"

void threads_follow(struct model *model);

/* Whether it matters if the thread is late: a heartbeat or a loop that only polls has no deadline.
 */
bool thread_has_deadline(const struct thread_log *log);
