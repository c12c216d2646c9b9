/* The kernel's records of a fixed set of threads, at the best level that it allows. */
#pragma once

#include "model/threads/thread_log.h"
#include "source/threads/core_history.h"
#include "wire/perf/sched_tracepoints.h"
#include "wire/proc/proc_files.h"

enum {
    TAP_THREAD_LIMIT = TRACEPOINT_THREAD_LIMIT
};

struct tap {
    struct tapped_thread {
        int pid, tid;

        /* With switch records. */
        struct perf_ring ring; /* `control` is NULL if it was refused */
        nanos waited;          /* the kernel's total at the last reading */
        nanos latency;
    } threads[TAP_THREAD_LIMIT];
    size_t count;

    enum vantage vantage; /* VANTAGE_SAMPLES if all was refused */
    bool is_parked;       /* its events are closed; the rest says what it was */
    struct sched_tracepoints *tracepoints;
    struct core_history cores;
    struct error refusal; /* why not the level above, or not all of the threads; or empty */
};

/* Give it its threads first. These two can take tenths of a second, and touch no model. */
void tap_open(struct tap *tap, enum vantage best);
void tap_close(struct tap *tap);
/* Moves its events to a new tap, which is to be closed and freed. */
struct tap *tap_park(struct tap *tap);

bool tap_has(const struct tap *tap, int tid);
void tap_enable(struct tap *tap, bool is_on);

struct tap_reading {
    size_t switches; /* that were recorded */
    bool has_lost;
};

/* Brings the logs up to the clock's present reading. */
struct tap_reading tap_read(struct tap *tap, struct thread_logs *threads, struct proc_files *files,
                            const struct clock *clock);
