#include "source/threads/tap.h"

#include <errno.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "source/threads/intake.h"
#include "wire/perf/switch_records.h"
#include "wire/proc/proc_scan.h"
#include "wire/proc/proc_task.h"

/* A record can be stamped a moment before it is in its ring. */
#define WRITE_LAG (200 * MICROSECOND)

enum {
    RECORDS_A_WAIT = 5 /* a wake, and both sides of two switches */
};

static void word_refusal(struct tap *tap, bool is_of_ring)
{
    if (is_of_ring)
        error_set(&tap->refusal, "no more memory may be locked for the records (ulimit -l)");
    else if (errno == EACCES || errno == EPERM)
        error_set(&tap->refusal,
                  "perf events are denied (kernel.perf_event_paranoid, or another user's process)");
    else
        error_set_errno(&tap->refusal, "the kernel gives no switch records");
}

static void open_switch_records(struct tap *tap)
{
    struct utsname system;

    if (uname(&system) == 0 && !switch_records_suffice(system.release)) {
        error_set(&tap->refusal, "before Linux 4.17, only root can tell preemption from sleep");
        return;
    }
    for (struct tapped_thread *thread = tap->threads; thread < tap->threads + tap->count;
         thread++) {
        if (switch_records_open(&thread->ring, thread->tid))
            tap->vantage = VANTAGE_SWITCHES;
        else if (errno != ESRCH)
            word_refusal(tap, errno == ENOMEM);
    }
}

void tap_open(struct tap *tap, enum vantage best)
{
    int tids[TAP_THREAD_LIMIT];

    for (size_t i = 0; i < tap->count; i++)
        tids[i] = tap->threads[i].tid;
    if (best == VANTAGE_WAKES)
        tap->tracepoints = sched_tracepoints_open(tids, tap->count, &tap->refusal);
    if (tap->tracepoints)
        tap->vantage = VANTAGE_WAKES;
    else
        open_switch_records(tap);
}

void tap_close(struct tap *tap)
{
    if (tap->tracepoints)
        sched_tracepoints_close(tap->tracepoints);
    for (size_t i = 0; i < tap->count; i++)
        if (tap->threads[i].ring.control)
            perf_ring_close(&tap->threads[i].ring);
    core_history_free(&tap->cores);
    *tap = (struct tap){0};
}

struct tap *tap_park(struct tap *tap)
{
    struct tap *open = xmalloc(sizeof *open);

    *open = *tap;
    tap->is_parked = true;
    tap->tracepoints = NULL;
    tap->cores = (struct core_history){0};
    for (size_t i = 0; i < tap->count; i++)
        tap->threads[i].ring = (struct perf_ring){0};
    return open;
}

bool tap_has(const struct tap *tap, int tid)
{
    for (size_t i = 0; i < tap->count; i++)
        if (tap->threads[i].tid == tid)
            return true;
    return false;
}

void tap_enable(struct tap *tap, bool is_on)
{
    if (tap->tracepoints)
        sched_tracepoints_enable(tap->tracepoints, is_on);
    for (struct tapped_thread *thread = tap->threads; thread < tap->threads + tap->count;
         thread++) {
        if (thread->ring.control)
            perf_event_enable(thread->ring.descriptor, is_on);
        thread->waited = -1;
    }
}

static void finish_reading(struct thread_log *log, nanos until, bool is_whole)
{
    if (!is_whole)
        intake_gap(log);
    log->traced_until = nanos_max(log->traced_until, until);
}

/* A tracepoint gives the name and the process only of the thread that leaves a core. */
static void identify_strangers(struct thread_logs *threads, struct proc_files *files)
{
    for (size_t i = 0; i < threads->strangers.count; i++) {
        struct stranger *stranger = map_at(&threads->strangers, i);

        if (stranger->name[0])
            continue;

        const char *name = proc_read_line(files, "/proc/%d/comm", stranger->tid);
        text_copy(stranger->name, sizeof stranger->name,
                  name && *name ? name : "a thread that has ended");
        if (!stranger->pid)
            stranger->pid = (int)fmax(
                0, scan_value(proc_read(files, "/proc/%d/status", stranger->tid), "Tgid:"));
    }
}

static struct tap_reading read_tracepoints(struct tap *tap, struct thread_logs *threads,
                                           nanos until)
{
    sched_records records = {0};
    const bool is_whole = sched_tracepoints_read(tap->tracepoints, until, &records);
    const struct tap_reading reading = {records.count / RECORDS_A_WAIT, !is_whole};

    /* It is not known from when on one core's records are missing among the others. */
    if (is_whole)
        intake_tracepoints(threads, &tap->cores, &records);
    for (size_t i = 0; i < tap->count; i++) {
        struct thread_log *log = thread_log_find(threads, tap->threads[i].tid);

        if (log)
            finish_reading(log, until, is_whole);
    }
    array_free(&records);
    return reading;
}

static void read_switches(struct tapped_thread *thread, struct thread_logs *threads,
                          struct proc_files *files, const struct clock *clock,
                          struct tap_reading *reading)
{
    struct thread_log *log = thread_log_find(threads, thread->tid);
    struct task_schedstat totals = {.waited = thread->waited};
    sched_records records = {0};
    struct perf_record first;
    nanos until = clock_now(clock) - WRITE_LAG;

    /* The total and the records must end at the same moment. */
    if (perf_ring_peek(&thread->ring, &first)) {
        task_schedstat_parse(
            proc_read_often(files, "/proc/%d/task/%d/schedstat", thread->pid, thread->tid),
            &totals);
        until = clock_now(clock);
    }

    const bool is_whole = switch_records_read(&thread->ring, thread->tid, until, &records);
    if (log) {
        intake_switches(log, &records, thread->waited < 0 ? 0 : totals.waited - thread->waited,
                        &thread->latency);
        finish_reading(log, until, is_whole);
    }
    thread->waited = totals.waited;
    reading->switches += records.count / 2;
    reading->has_lost |= !is_whole;
    array_free(&records);
}

struct tap_reading tap_read(struct tap *tap, struct thread_logs *threads, struct proc_files *files,
                            const struct clock *clock)
{
    struct tap_reading reading = {0};

    for (struct tapped_thread *thread = tap->threads; thread < tap->threads + tap->count;
         thread++) {
        struct thread_log *log = thread_log_find(threads, thread->tid);

        if (log)
            log->vantage =
                tap->tracepoints || thread->ring.control ? tap->vantage : VANTAGE_SAMPLES;
        if (thread->ring.control)
            read_switches(thread, threads, files, clock, &reading);
    }
    if (tap->tracepoints) {
        reading = read_tracepoints(tap, threads, clock_now(clock) - WRITE_LAG);
        identify_strangers(threads, files);
    }
    return reading;
}
