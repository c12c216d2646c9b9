#include "source/proc/rates.h"

#include "source/proc/tasks.h"
#include "wire/proc/proc_scan.h"

/* The rows on screen have a budget of their own. */
enum {
    THREAD_READS_PER_FRAME = 512
};

struct budgets {
    int visible, others;
    struct thread_waits *waits; /* that they are spent on */
};

/* The total so far, or -1. Brings the count of turns up to the same moment. */
static nanos read_wait(struct proc_context *context, struct task *task, bool often,
                       struct budgets *budgets)
{
    const int pid = task->process.row.pid, threads = task->process.row.thread_count;
    int *budget = task->visible ? &budgets->visible : &budgets->others;
    struct task_schedstat schedstat;

    task->turns = 0;
    if (threads > 1) {
        if (threads > THREADS_OF_ONE_PROCESS || threads > *budget)
            return -1;
        *budget -= threads;
        return thread_waits_sum(budgets->waits, context, &task->process.row, &task->turns);
    }
    const char *text = often ? proc_read_often(&context->files, "/proc/%d/schedstat", pid)
                             : proc_read(&context->files, "/proc/%d/schedstat", pid);

    if (!task_schedstat_parse(text, &schedstat))
        return -1;
    task->turns = (uint32_t)schedstat.turns;
    return schedstat.waited;
}

/* A baseline costs a read, so at first only those that are likely to run get one. */
static bool deserves_baseline(const struct proc_context *context, const struct task *task)
{
    const struct process *process = &task->process;
    const struct model *model = context->model;

    if (task->visible || task_in_state(task, 'R'))
        return true;
    if (task_is_swept(context, task))
        return !attention_allows_lag(&model->attention) || model->processes.count <= CROWD;
    return context->interval == 0 && proc_tick_seconds(context, process->reading.ticks) >
                                         to_seconds(proc_age(context, process)) / 1000;
}

static void measure_wait(struct proc_context *context, struct task *task, nanos elapsed, bool often,
                         struct budgets *budgets)
{
    struct process_row *row = &task->process.row;
    const nanos before = task->waited;
    const uint32_t turns_before = task->turns;

    row->wait_per_run_ms = NAN;
    if (!task->ran && !task->lag.since) {
        /* A wait is added to the total only when it ends. */
        const bool starved = task_in_state(task, 'R') && task->runnable_before;

        row->wait_percent = elapsed <= 0 || task_in_state(task, 'R') ? NAN : 0;
        if (starved && elapsed > 0 && task->process.reading.cpu_time >= 0)
            row->wait_percent = 100;
        if (before < 0 && deserves_baseline(context, task))
            task->waited = read_wait(context, task, false, budgets);
        return;
    }
    task->waited = read_wait(context, task, often, budgets);
    row->wait_percent = elapsed > 0 && before >= 0 && task->waited >= before
                            ? fmin(100 * to_seconds(task->waited - before) / to_seconds(elapsed),
                                   100.0 * fmax(1, row->thread_count))
                            : NAN;
    if (!isnan(row->wait_percent) && task->turns > turns_before)
        row->wait_per_run_ms = to_ms(task->waited - before) / (task->turns - turns_before);
}

/* A process that has not run has moved nothing, so it costs no read after the first. */
static void measure_disk_rates(struct proc_context *context, struct task *task)
{
    struct process_row *row = &task->process.row;
    const bool wanted = context->model->attention.disk_rates;
    const double start = task->born && task->process.first_seen == context->model->now ? 0 : NAN;
    const double read = task->has_disk_totals ? task->read_bytes : start;
    const double written = task->has_disk_totals ? task->written_bytes : start;

    if (wanted && (task->ran || !task->has_disk_totals)) {
        const char *text = proc_read(&context->files, "/proc/%d/io", row->pid);

        task->read_bytes = scan_value(text, "read_bytes:");
        task->written_bytes = scan_value(text, "write_bytes:");
    }
    task->has_disk_totals = wanted;
    row->read_bytes_per_second = wanted ? proc_rate(context, read, task->read_bytes) : NAN;
    row->write_bytes_per_second = wanted ? proc_rate(context, written, task->written_bytes) : NAN;
}

static double used_seconds(const struct proc_context *context, const struct task *task)
{
    const struct process_reading *before = &task->rated, *after = &task->process.reading;

    if (before->cpu_time >= 0 && after->cpu_time >= 0)
        return after->cpu_time >= before->cpu_time ? to_seconds(after->cpu_time - before->cpu_time)
                                                   : NAN;
    return after->ticks >= before->ticks ? proc_tick_seconds(context, after->ticks - before->ticks)
                                         : NAN;
}

/* The kernel adds a child's time to its parent's when that collects it, shown already or not. */
static double unseen_children_seconds(struct task *task)
{
    const double reaped = task->process.reading.reaped_seconds - task->rated.reaped_seconds;
    const double unseen = fmax(0, reaped - task->children_shown_seconds);

    /* A child that was found gone just after its parent was read is collected a frame later. */
    task->children_shown_seconds =
        task->child_ended ? fmax(0, task->children_shown_seconds - reaped) : 0;
    task->child_ended = false;
    return unseen;
}

/* What comes from files is a mean over the time for which they lagged. */
static void measure_from_files(struct proc_context *context, struct task *task, bool ran_before,
                               struct budgets *budgets)
{
    struct process *process = &task->process;
    const nanos since = task->lag.since ? task->lag.since : task->rated.time;
    const nanos elapsed = proc_is_baseline(context, since) ? process->reading.time - since : 0;
    const double by_children = unseen_children_seconds(task);

    process->row.children_cpu_percent = elapsed > 0 ? 100 * by_children / to_seconds(elapsed) : NAN;
    if (process->inspection)
        task->waited = -1;
    else
        measure_wait(context, task, elapsed, ran_before && !task->lag.since, budgets);
    task->lag = (struct lag){0};
}

static void measure(struct proc_context *context, struct task *task, struct budgets *budgets)
{
    struct process *process = &task->process;
    const bool ran_before = task->ran, known = task->rated.time > LONG_AGO;
    const nanos elapsed =
        proc_is_baseline(context, task->rated.time) ? process->reading.time - task->rated.time : 0;
    const double used = known ? used_seconds(context, task) : 0;

    /* Its figures stand until the kernel has counted again. */
    if (used == 0 && elapsed > 0 && elapsed < TICKLESS_UPDATE && task_in_state(task, 'R') &&
        proc_is_tickless(context, process->row.core))
        return;
    process->row.cpu_percent = elapsed > 0 ? 100 * used / to_seconds(elapsed) : NAN;
    task->ran = used != 0;
    if (!task->lags)
        measure_from_files(context, task, ran_before, budgets);
    if (context->model->attention.disk_rates || task->has_disk_totals)
        measure_disk_rates(context, task);
    task->rated = process->reading;
    task->runnable_before = task_in_state(task, 'R');
}

void rates_measure(struct thread_waits *waits, struct proc_context *context)
{
    const struct map *processes = &context->model->processes;
    struct budgets budgets = {THREAD_READS_PER_FRAME, THREAD_READS_PER_FRAME, waits};

    for (size_t i = 0; i < processes->count; i++)
        measure(context, map_at(processes, i), &budgets);
    thread_waits_tidy(waits);
}
