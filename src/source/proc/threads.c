#include "source/proc/threads.h"

#include <unistd.h>

#include "source/proc/placement.h"

enum {
    THREAD_SWEEP_FRAMES = 5,
    THREAD_LIMIT = 2048, /* of one process */
    THREADS_ALWAYS_READ = 512,
    THREADS_A_TURN = 400,
    QUIET_STAT_EVERY = 6, /* turns */
    QUIET_CPU_PERCENT = 1,
    QUIET_WAIT_PERCENT = NOTABLE_WAIT_PERCENT / 2,
};

#define WAIT_SMOOTHED_OVER (1500 * MILLISECOND)
/* A program that starts, and a thread that it starts, choose their cores and priorities first. */
#define PROCESS_SETTLES_IN (20 * SECOND)
#define THREAD_SETTLES_IN (2 * SECOND)
#define FIRST_MOMENTS (500 * MILLISECOND) /* of a process that began together with pipetop */

bool threads_read_stat(struct proc_context *context, int pid, int tid, struct task_stat *stat)
{
    return task_stat_parse(proc_read_often(&context->files, "/proc/%d/task/%d/stat", pid, tid),
                           stat) &&
           stat->pid == tid;
}

/* Whether its files are read only at its turn. */
static bool is_quiet(const struct proc_context *context, const struct task *task,
                     const struct thread *thread)
{
    return context->thread_turns > 0 && !(task->process.inspection->reasons & INSPECT_SHOWN) &&
           task->process.row.thread_count > 1 && thread->row.cpu_percent < QUIET_CPU_PERCENT &&
           thread->row.wait_percent < QUIET_WAIT_PERCENT && thread->stat.state == 'S' &&
           !thread->seen_blocked && !task_stat_is_real_time(&thread->stat) &&
           proc_is_baseline(context, thread->totals.time);
}

static void take_schedstat(const struct proc_context *context, const char *text,
                           struct thread_totals *totals)
{
    struct task_schedstat schedstat;

    if (!task_schedstat_parse(text, &schedstat))
        schedstat = (struct task_schedstat){-1, -1};
    totals->time = clock_now(context->clock);
    totals->ran = schedstat.ran;
    totals->waited = schedstat.waited;
    totals->turns = (uint32_t)schedstat.turns;
}

/* Opening the file takes three times as long as reading it. */
static const char *read_held_schedstat(struct proc_context *context, int pid, struct thread *thread)
{
    struct proc_files *files = &context->files;

    if (thread->schedstat_fd < 0 && context->spare_descriptors > 0) {
        thread->schedstat_fd =
            proc_open_file(files, "/proc/%d/task/%d/schedstat", pid, thread->row.tid);
        context->spare_descriptors--;
    }

    const char *text =
        thread->schedstat_fd >= 0 ? proc_read_open(files, thread->schedstat_fd) : NULL;

    return text ? text : proc_read(files, "/proc/%d/task/%d/schedstat", pid, thread->row.tid);
}

static void release(struct thread *thread)
{
    if (thread->schedstat_fd >= 0)
        close(thread->schedstat_fd);
    free(thread->affinity);
}

static void take_ticks(struct thread *thread)
{
    thread->totals.user_ticks = thread->stat.user_ticks;
    thread->totals.system_ticks = thread->stat.system_ticks;
    thread->totals.io_delay_ticks = thread->stat.io_delay_ticks;
}

/* One that goes on waking, and hardly runs or waits, is neither stuck nor worth its `stat`. */
static bool read_quiet_totals(struct proc_context *context, int pid, struct thread *thread)
{
    const int tid = thread->row.tid;
    const struct thread_totals before = thread->totals, *after = &thread->totals;
    const unsigned turn = ((unsigned)tid + context->frame_number) / context->thread_turns;

    take_schedstat(context, read_held_schedstat(context, pid, thread), &thread->totals);

    const nanos a_percent = (after->time - before.time) / 100;
    if (after->ran > before.ran && after->ran - before.ran < QUIET_CPU_PERCENT * a_percent &&
        after->waited - before.waited < QUIET_WAIT_PERCENT * a_percent &&
        before.io_delay_ticks == 0 && turn % QUIET_STAT_EVERY != 0)
        return true;
    if (!task_stat_parse(proc_read(&context->files, "/proc/%d/task/%d/stat", pid, tid),
                         &thread->stat))
        return false;
    take_ticks(thread);
    return true;
}

/* Returns false if the thread has ended. */
static bool read_totals(struct proc_context *context, const struct task *task,
                        struct thread *thread)
{
    const struct process *process = &task->process;
    const int pid = process->row.pid, tid = thread->row.tid;
    const struct thread_totals before = thread->totals;
    /* A process's own `stat` serves, unless its totals include threads that have ended. */
    const bool alone = tid == pid && process->row.thread_count == 1 && !task->threaded;
    const bool due = before.time == LONG_AGO || thread->stat.state == 'R' ||
                     thread->stat.state == 'D' || process->inspection->reasons & INSPECT_SHOWN ||
                     ((unsigned)tid + context->frame_number) % THREAD_SWEEP_FRAMES == 0;

    if (due || task->ran || process->reading.cpu_time < 0)
        take_schedstat(context,
                       proc_read_often(&context->files, "/proc/%d/task/%d/schedstat", pid, tid),
                       &thread->totals);
    else
        thread->totals.time = process->reading.time;
    if (alone)
        thread->stat = task_notes(process)->stat;
    else if ((due || thread->totals.ran != before.ran || (before.ran < 0 && task->ran)) &&
             !threads_read_stat(context, pid, tid, &thread->stat))
        return false;
    take_ticks(thread);
    return true;
}

static double gained(uint64_t before, uint64_t after)
{
    return after >= before ? (double)(after - before) : NAN;
}

/* Ticks are too coarse to say how long a thread ran, but they say in which mode. */
static void measure_running(const struct proc_context *context, struct thread *thread,
                            const struct thread_totals *before, double seconds)
{
    const struct thread_totals *after = &thread->totals;
    const double user = gained(before->user_ticks, after->user_ticks);
    const double ticks = user + gained(before->system_ticks, after->system_ticks);
    const double ran = before->ran >= 0 && after->ran >= 0
                           ? gained((uint64_t)before->ran, (uint64_t)after->ran) / 1e9
                           : ticks / (double)context->ticks_per_second;
    const double all_ticks = (double)(after->user_ticks + after->system_ticks);
    const double user_share = ticks > 0       ? user / ticks
                              : all_ticks > 0 ? (double)after->user_ticks / all_ticks
                                              : 1;

    thread->ran = ran != 0;
    thread->row.cpu_percent = 100 * ran / seconds;
    /* What was run before the first look may be counted only after it. */
    if (thread->row.cpu_percent > 100)
        thread->row.cpu_percent = 100;
    thread->row.user_percent = thread->row.cpu_percent * user_share;
    thread->row.system_percent = thread->row.cpu_percent - thread->row.user_percent;
}

static void measure_waiting(struct thread *thread, const struct thread_totals *before,
                            bool runnable_before, double seconds)
{
    const struct thread_totals *after = &thread->totals;
    double percent =
        before->waited >= 0 && after->waited >= 0
            ? 100 * gained((uint64_t)before->waited, (uint64_t)after->waited) / 1e9 / seconds
            : NAN;

    thread->turns = isnan(percent) ? 0 : after->turns - before->turns;
    thread->waited_ms = isnan(percent) ? 0 : to_ms(after->waited - before->waited);
    /* A wait is added to the total only when it ends, however many frames it took. */
    if (percent > 100 ||
        (percent == 0 && !thread->ran && runnable_before && thread->stat.state == 'R'))
        percent = 100;
    thread->row.wait_percent = percent;
    if (!(percent >= NOTABLE_WAIT_PERCENT) && thread->sustained_wait_percent < NOTABLE_WAIT_PERCENT)
        thread->waiting_since = 0;
    else if (!thread->waiting_since)
        thread->waiting_since = before->time;
    if (isnan(percent))
        thread->sustained_wait_percent = 0;
    else
        thread->sustained_wait_percent += (percent - thread->sustained_wait_percent) *
                                          fmin(1, seconds / to_seconds(WAIT_SMOOTHED_OVER));
}

/* Run time that stands still means no core, except for a thread that the kernel leaves in peace. */
static bool awaits_count(const struct proc_context *context, const struct thread *thread,
                         const struct thread_totals *before)
{
    const struct thread_totals *after = &thread->totals;

    return thread->stat.state == 'R' && after->ran >= 0 && after->ran == before->ran &&
           after->waited == before->waited && after->time - before->time < TICKLESS_UPDATE &&
           (thread->runs_alone || proc_is_tickless(context, thread->stat.core));
}

/* At the first look, its whole life has to speak for the present. */
static bool runs_alone(const struct thread *thread, double seconds)
{
    const struct thread_totals *totals = &thread->totals;

    return isnan(seconds)
               ? totals->ran >= SECOND && totals->waited < totals->ran / 100
               : thread->row.cpu_percent >= FLAT_OUT_PERCENT && thread->row.wait_percent < 1;
}

/* A quiet thread that turns out busy became so in this frame, or its process would have told. */
static void date_burst(const struct proc_context *context, struct thread *thread,
                       double usual_percent, double seconds)
{
    struct thread_row *row = &thread->row;

    if (!(row->cpu_percent > usual_percent) || context->interval == 0)
        return;

    const double excess = (row->cpu_percent - usual_percent) * seconds;
    const double scale =
        fmin(usual_percent + excess / to_seconds(context->interval), 100) / row->cpu_percent;

    if (scale * row->cpu_percent < QUIET_CPU_PERCENT)
        return;
    row->cpu_percent *= scale;
    row->user_percent *= scale;
    row->system_percent *= scale;
}

static bool measure(struct proc_context *context, struct task *task, struct thread *thread,
                    bool quiet)
{
    const double usual_percent = thread->row.cpu_percent;
    const struct thread_totals before = thread->totals;
    const bool runnable_before = thread->stat.state == 'R';

    if (quiet ? !read_quiet_totals(context, task->process.row.pid, thread)
              : !read_totals(context, task, thread))
        return false;
    if (awaits_count(context, thread, &before)) {
        thread->totals = before;
        return true;
    }
    const struct thread_totals *after = &thread->totals;
    const double seconds = proc_is_baseline(context, before.time) && after->time > before.time
                               ? to_seconds(after->time - before.time)
                               : NAN;

    measure_running(context, thread, &before, seconds);
    if (quiet)
        date_burst(context, thread, usual_percent, seconds);
    measure_waiting(thread, &before, runnable_before, seconds);
    thread->runs_alone = runs_alone(thread, seconds);
    thread->has_rested |= thread->row.cpu_percent + thread->row.wait_percent < FLAT_OUT_PERCENT &&
                          seconds >= 0.5 && !(runnable_before && thread->stat.state == 'R');
    /* Most kernels do not count this delay unless they are told to. */
    thread->io_delay_percent = after->io_delay_ticks == 0
                                   ? NAN
                                   : 100 * gained(before.io_delay_ticks, after->io_delay_ticks) /
                                         (double)context->ticks_per_second / seconds;
    placement_follow(context, task, thread);
    return true;
}

static int by_tid(const void *left, const void *right)
{
    const struct thread *a = left, *b = right;

    return (a->row.tid > b->row.tid) - (a->row.tid < b->row.tid);
}

static nanos settling_time(const struct model *model, const struct task *task)
{
    const nanos own = task->process.inspection->began < model->now ? THREAD_SETTLES_IN : 0;
    const nanos started = from_seconds(task->process.row.start_seconds) - model->boot_offset;
    const nanos of_process =
        task->born ? task->process.first_seen + PROCESS_SETTLES_IN : started + FIRST_MOMENTS;

    return model->now + own > of_process ? model->now + own : of_process;
}

static void add_new_threads(struct proc_context *context, struct task *task)
{
    struct task_notes *notes = task_notes(&task->process);
    const size_t known = notes->threads.count;
    id_list tids = {0};

    if (!proc_list(&context->files, &tids, "", "/proc/%d/task", task->process.row.pid) &&
        task->process.row.thread_count == 1)
        *array_push(&tids) = task->process.row.pid;
    for (size_t i = 0; i < tids.count && notes->threads.count < THREAD_LIMIT; i++) {
        struct thread thread = {.row = {.tid = tids.items[i], .blocked_percent = NAN},
                                .totals = {LONG_AGO, -1, -1},
                                .schedstat_fd = -1,
                                .settled_at = settling_time(context->model, task)};

        if (known > 0 && bsearch(&thread, notes->threads.items, known, sizeof thread, by_tid))
            continue;
        if (measure(context, task, &thread, false))
            *array_push(&notes->threads) = thread;
    }
    if (notes->threads.count > 1)
        qsort(notes->threads.items, notes->threads.count, sizeof *notes->threads.items, by_tid);
    array_free(&tids);
}

void threads_plan(struct proc_context *context)
{
    const struct model *model = context->model;
    size_t count = 0, held = 0;

    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct task_notes *notes = task_notes(model->watchlist.inspected.items[i]);

        count += notes->threads.count;
        for (size_t j = 0; j < notes->threads.count; j++)
            held += notes->threads.items[j].schedstat_fd >= 0;
    }
    context->thread_turns =
        attention_allows_lag(&model->attention) && count > THREADS_ALWAYS_READ
            ? (unsigned)size_min((count - 1) / THREADS_A_TURN + 1, THREAD_SWEEP_FRAMES)
            : 0;

    const size_t allowed = context->thread_turns > 0 && context->native ? proc_files_widen() : 0;
    context->spare_descriptors = allowed - size_min(allowed, held);
}

bool threads_can_wait(const struct proc_context *context, const struct task *task)
{
    const struct process *process = &task->process;

    return context->thread_turns > 0 && process->row.cpu_percent < QUIET_CPU_PERCENT &&
           !(process->inspection->reasons & INSPECT_SHOWN) &&
           process->inspection->began < context->measured_at &&
           ((unsigned)process->row.pid + context->frame_number) % context->thread_turns != 0;
}

/* Those that are due, or else those that were not. Returns the CPU of all, as far as is known. */
static double measure_some(struct proc_context *context, struct task *task, bool due)
{
    struct task_notes *notes = task_notes(&task->process);
    size_t kept = 0;
    double percent = 0;

    for (size_t i = 0; i < notes->threads.count; i++) {
        struct thread *thread = &notes->threads.items[i];
        const bool quiet = is_quiet(context, task, thread);
        const bool is_chosen = due ? !quiet || ((unsigned)thread->row.tid + context->frame_number) %
                                                       context->thread_turns ==
                                                   0
                                   : thread->lags;

        thread->lags = due && !is_chosen;
        if (is_chosen && !measure(context, task, thread, quiet)) {
            release(thread);
            continue;
        }
        context->model->processes_lag |= thread->lags;
        percent += fmax(thread->row.cpu_percent, 0);
        if (kept++ < i)
            notes->threads.items[kept - 1] = *thread;
    }
    notes->threads.count = kept;
    return percent;
}

/* The process's clock covers all of its threads, so it tells when one that was left out is busy. */
void threads_measure(struct proc_context *context, struct task *task)
{
    const struct task_notes *notes = task_notes(&task->process);
    const struct process_row *row = &task->process.row;

    task->threaded |= row->thread_count > 1;

    const double unexplained = row->cpu_percent - measure_some(context, task, true);
    if (context->thread_turns > 0 && (!(unexplained < QUIET_CPU_PERCENT / 2.0) ||
                                      (int)notes->threads.count != row->thread_count))
        measure_some(context, task, false);
    if (notes->threads.count < THREAD_LIMIT && (int)notes->threads.count != row->thread_count)
        add_new_threads(context, task);
}

void threads_publish(struct task *task)
{
    struct process_detail *detail = &task->process.inspection->detail;
    const struct task_notes *notes = task_notes(&task->process);

    detail->threads.count = 0;
    for (size_t i = 0; i < notes->threads.count; i++) {
        const struct thread *thread = &notes->threads.items[i];
        struct thread_row *row = array_push(&detail->threads);

        *row = thread->row;
        row->name = thread->stat.comm;
        row->state = process_state_name(thread->stat.state);
        row->core = thread->stat.core;
        row->affinity = thread->affinity;
        row->wchan = thread->probes.wchan[0] ? thread->probes.wchan : NULL;
    }
}

double threads_wait_percent(const struct task_notes *notes)
{
    double sum = NAN;

    for (size_t i = 0; i < notes->threads.count; i++) {
        const double percent = notes->threads.items[i].row.wait_percent;

        if (!isnan(percent))
            sum = isnan(sum) ? percent : sum + percent;
    }
    return sum;
}

double threads_wait_per_run_ms(const struct task_notes *notes)
{
    double turns = 0, waited_ms = 0;

    for (size_t i = 0; i < notes->threads.count; i++) {
        turns += notes->threads.items[i].turns;
        waited_ms += notes->threads.items[i].waited_ms;
    }
    return turns > 0 ? waited_ms / turns : NAN;
}

void threads_free(struct task_notes *notes)
{
    for (size_t i = 0; i < notes->threads.count; i++)
        release(&notes->threads.items[i]);
    array_free(&notes->threads);
}
