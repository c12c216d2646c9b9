/* What the parts of this source share. */
#pragma once

#include "source/source.h"
#include "wire/proc/proc_files.h"
#include "wire/proc/proc_machine.h"

struct proc_context {
    struct model *model;
    struct proc_files files;
    const struct clock *clock;
    const struct cpu_clock *cpu_clock; /* NULL if there is none */
    bool native;    /* the pids under the root are those that our own system calls take */
    bool searching; /* no source was named */
    int self_pid;
    long ticks_per_second, page_bytes;
    char *tickless_cores; /* a list; NULL if there are none */

    /* Of the frame in progress. */
    unsigned frame_number;
    nanos measured_at;     /* the last frame that gave rates or their baseline; LONG_AGO at first */
    unsigned thread_turns; /* the frames among which quiet threads are shared out; 0 for none */
    size_t spare_descriptors; /* for those to hold */
    nanos interval;           /* since then; 0 if no rate may span it */
};

/* Whether a rate may be taken from a reading of that time. */
static inline bool proc_is_baseline(const struct proc_context *context, nanos time)
{
    return time > LONG_AGO && time >= context->model->last_gap;
}

/* The kernel brings the run time of a thread that is alone on such a core up to date this often. */
#define TICKLESS_UPDATE (1200 * MILLISECOND)

static inline bool proc_is_tickless(const struct proc_context *context, int core)
{
    return context->tickless_cores && cpu_list_has(context->tickless_cores, core);
}

/* The rate of a counter over the frame; NaN without a baseline, or if it went back. */
static inline double proc_rate(const struct proc_context *context, double before, double after)
{
    return context->interval > 0 && after >= before
               ? (after - before) / to_seconds(context->interval)
               : NAN;
}

static inline double proc_tick_seconds(const struct proc_context *context, uint64_t ticks)
{
    return (double)ticks / (double)context->ticks_per_second;
}

static inline double proc_page_mib(const struct proc_context *context, uint64_t pages)
{
    return (double)pages * (double)context->page_bytes / (1 << 20);
}

/* The process's CPU-time clock; -1 if it cannot be read. */
static inline nanos proc_cpu_time(const struct proc_context *context, int pid)
{
    nanos cpu_time;

    return context->cpu_clock && context->cpu_clock->read(context->cpu_clock, pid, &cpu_time)
               ? cpu_time
               : -1;
}

static inline nanos proc_age(const struct proc_context *context, const struct process *process)
{
    const struct model *model = context->model;

    return model->now + model->boot_offset - from_seconds(process->row.start_seconds);
}
