/*
 * The switches and wakes of chosen threads, with who was on the other side of each. It takes root.
 * The events are on every core, so that wakes by interrupts and by strangers are seen too; a filter
 * in the kernel drops what concerns no chosen thread, but for the switches of real-time ones, which
 * are the likeliest to intrude.
 */
#pragma once

#include "base/error.h"
#include "wire/perf/perf_ring.h"
#include "wire/perf/sched_record.h"

enum {
    TRACEPOINT_THREAD_LIMIT = 64 /* the filter that names them must fit in a page */
};

/* The ids of sched_switch and sched_waking, and the offsets of their fields. */
struct sched_layout {
    int switch_id, waking_id;
    int type, flags, current;
    int prev_name, prev_state, next;
    int woken;
    size_t switch_size, waking_size; /* the least that holds those fields */
};

/* From the two tracepoints' format files. */
bool sched_layout_parse(const char *switch_format, const char *waking_format,
                        struct sched_layout *layout);
/* Appends what one record of a ring says: nothing, a wake, or both sides of a switch. */
void sched_layout_decode(const struct sched_layout *layout, const struct perf_record *record,
                         int core, sched_records *records);

/* Disabled at first; NULL on failure. Opening and closing can take tenths of a second. */
struct sched_tracepoints *sched_tracepoints_open(const int *tids, size_t count,
                                                 struct error *error);
void sched_tracepoints_close(struct sched_tracepoints *tracepoints);
void sched_tracepoints_enable(struct sched_tracepoints *tracepoints, bool is_on);
/* Appends the records up to `until`, in order of time. Returns false if some were lost. */
bool sched_tracepoints_read(struct sched_tracepoints *tracepoints, nanos until,
                            sched_records *records);
