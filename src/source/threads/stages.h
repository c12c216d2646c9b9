/* From the logs to the model: each thread or pool that works is a node, and its wakes are links. */
#pragma once

#include "model/model.h"
#include "model/threads/thread_log.h"

/* Returns how many threads were left out for being idle. */
size_t threads_publish_stages(struct model *model, struct pipeline *pipeline);
