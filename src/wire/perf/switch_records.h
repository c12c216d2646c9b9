/*
 * When one thread got a core and gave it up. The kernel tells this to the thread's owner, unless
 * kernel.perf_event_paranoid is above 2. It does not tell when the thread was woken, or by whom.
 */
#pragma once

#include "wire/perf/perf_ring.h"
#include "wire/perf/sched_record.h"

/* Before Linux 4.17 they do not mark preemption, which would then be taken for sleep. */
bool switch_records_suffice(const char *kernel_release);

/* Disabled at first. It can take tens of milliseconds. On failure errno says why. */
bool switch_records_open(struct perf_ring *ring, int tid);
/* Appends the records up to `until`. Returns false if some were lost after those. */
bool switch_records_read(struct perf_ring *ring, int tid, nanos until, sched_records *records);
