/* From the scheduler's records to the spells of the threads' logs. */
#pragma once

#include "model/threads/thread_log.h"
#include "source/threads/core_history.h"

/* Records with wakes, of any threads, in order of time. Those without a traced log are passed over.
 */
void intake_tracepoints(struct thread_logs *threads, struct core_history *cores,
                        const sched_records *records);

/*
 * One thread's switch records. In those, the wait for a core that follows a wake looks like more of
 * the sleep. `queued`, by which the kernel's own total rose meanwhile, gives that time back.
 * `latency` is what a wake usually takes, and is kept up to date.
 */
void intake_switches(struct thread_log *log, const sched_records *records, nanos queued,
                     nanos *latency);

/* Says that nothing is known of the thread from its last record on. */
void intake_gap(struct thread_log *log);
