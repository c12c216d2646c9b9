/* Hands a look at one thread on to that thread's log. */
#pragma once

#include "model/threads/thread_log.h"
#include "source/pipes/sampler.h"

/* Unless `may_have_run`, its totals are not read again. */
void glance_record(struct sampler *sampler, struct thread_log *log, const struct thread_wait *wait,
                   enum doing doing, bool may_have_run, nanos now);
