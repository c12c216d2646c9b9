#include "source/proc/tasks.h"

#include <errno.h>

#include "model/system/activity.h"

enum {
    ANCESTOR_LIMIT = 32
};

/* Two of these come before the first screen. */
#define SLICE (7 * MILLISECOND)

void tasks_init(struct tasks *tasks, bool in_slices)
{
    *tasks =
        (struct tasks){.in_slices = in_slices, .discovered_at = LONG_AGO, .discovery.unsure = true};
}

void tasks_free(struct tasks *tasks)
{
    commands_free(&tasks->commands);
    users_free(&tasks->users);
    array_free(&tasks->unread);
}

/* The folder belongs to the process's user even when its files belong to root. */
static void read_identity(struct tasks *tasks, struct proc_context *context, struct task *task)
{
    struct stat status;

    if (proc_stat_file(&context->files, &status, "/proc/%d", task->process.row.pid))
        task->process.row.user = users_name(&tasks->users, &context->files, status.st_uid);
    commands_ask(&tasks->commands, task);
}

/* All that a process born since the last look has done, it did since then. */
static void note_birth(const struct tasks *tasks, const struct proc_context *context,
                       struct task *task, uint64_t start_ticks)
{
    const struct model *model = context->model;
    const double started = proc_tick_seconds(context, start_ticks) - to_seconds(model->boot_offset);

    task->process.start_ticks = start_ticks;
    task->process.row.start_seconds = proc_tick_seconds(context, start_ticks);
    task->born = tasks->discovered_at > LONG_AGO &&
                 started >= to_seconds(tasks->discovered_at) - 0.05 &&
                 started <= to_seconds(model->now) + 1;
    task->rated = task->process.reading;
    task->waited = -1;
    if (task->born) {
        const nanos none_yet = context->cpu_clock ? 0 : -1;

        task->process.reading = (struct process_reading){tasks->discovered_at, none_yet};
        task->rated = (struct process_reading){context->measured_at, none_yet};
        task->waited = 0;
    }
}

/* Returns whether it runs another program than before. */
static bool take_program(const struct model *model, struct task *task, const struct task_stat *stat)
{
    const uint32_t image = (uint32_t)(stat->image ^ stat->image >> 32);
    const bool replaced = image != task->image && stat->state != 'Z';

    task->image = image;
    task->kernel_thread = stat->kernel_thread;
    task->real_time = task_stat_is_real_time(stat);
    if (replaced)
        process_set_command(model, &task->process, NULL);

    const bool renamed = process_set_comm(&task->process, stat->comm);

    /* The kernel's workers take a new name for each job. */
    return stat->kernel_thread ? !task->process.row.user : renamed || replaced;
}

static struct process_reading last_whole_reading(const struct task *task)
{
    const struct process_reading *reading = &task->process.reading;

    return task->lags ? (struct process_reading){task->lag.since, task->lag.cpu_time,
                                                 reading->ticks, reading->reaped_seconds}
                      : *reading;
}

static void take_stat(struct tasks *tasks, struct proc_context *context, struct task *task,
                      const struct task_stat *stat, struct process_reading reading)
{
    struct process *process = &task->process;
    const struct process_reading before = last_whole_reading(task);
    const double rss_before_mib = process->row.rss_mib;
    const bool ended_before = task_has_ended(task);

    reading.ticks = stat->user_ticks + stat->system_ticks;
    reading.reaped_seconds = (double)stat->reaped_ticks / (double)context->ticks_per_second;
    process->reading = reading;
    task->lags = false;
    process->row.parent_pid = stat->parent_pid;
    process->row.thread_count = stat->thread_count;
    process->row.core = stat->core;
    process->row.rss_mib = proc_page_mib(context, stat->rss_pages);
    process->row.cpu_seconds = proc_tick_seconds(context, reading.ticks);
    process->row.nice = stat->nice;
    process->row.kernel_priority =
        stat->real_time_priority > 0 ? -1.0 - stat->real_time_priority : 20.0 + stat->nice;
    process->row.is_kernel_thread = stat->kernel_thread;
    process_set_state(process, stat->state);
    task->exit_status = stat->exit_status;
    tasks->some_ended |= !ended_before && task_has_ended(task);
    if (task_notes(process))
        task_notes(process)->stat = *stat;

    const bool ran = before.time > LONG_AGO &&
                     (reading.cpu_time > before.cpu_time || reading.ticks != before.ticks);

    if (ran)
        activity_record(process, &before, rss_before_mib);
    task->command_aged |= ran;
    if (take_program(context->model, task, stat) ||
        (task->command_aged &&
         (task_is_young(context->model, task) || task_is_swept(context, task))))
        read_identity(tasks, context, task);
}

/* Returns 0, or an errno. */
static int read_stat(struct proc_context *context, int pid, bool often, struct task_stat *stat)
{
    const char *text = often ? proc_read_often(&context->files, "/proc/%d/stat", pid)
                             : proc_read(&context->files, "/proc/%d/stat", pid);

    if (task_stat_parse(text, stat) && stat->pid == pid)
        return 0;
    return text ? EINVAL : errno;
}

static bool means_gone(int cause)
{
    return cause == ENOENT || cause == ESRCH || cause == EACCES || cause == EPERM ||
           cause == ENOTDIR;
}

static struct process_reading read_clocks(const struct proc_context *context, int pid)
{
    const nanos cpu_time = proc_cpu_time(context, pid);

    return (struct process_reading){clock_now(context->clock), cpu_time};
}

void tasks_read(struct tasks *tasks, struct proc_context *context, struct task *task,
                struct process_reading reading, bool often)
{
    struct task_stat stat = {0};
    const int cause = read_stat(context, task->process.row.pid, often, &stat);

    if (cause != 0) {
        task->gone = means_gone(cause);
        tasks->some_ended |= task->gone;
        if (!task->gone && cause != EINVAL)
            tasks->trouble = cause;
        return;
    }
    task->gone = false;
    if (stat.start_ticks != task->process.start_ticks) {
        process_reset(context->model, &task->process, sizeof *task);
        note_birth(tasks, context, task, stat.start_ticks);
        tasks->some_ended = true;
    }
    take_stat(tasks, context, task, &stat, reading);
}

void tasks_refresh(struct tasks *tasks, struct proc_context *context, struct task *task)
{
    tasks_read(tasks, context, task, read_clocks(context, task->process.row.pid), true);
}

static bool add_task(struct tasks *tasks, struct proc_context *context, int pid)
{
    const struct process_reading reading = read_clocks(context, pid);
    struct task_stat stat = {0};
    const int cause = read_stat(context, pid, false, &stat);

    if (cause != 0) {
        tasks->discovery.unsure |= !means_gone(cause);
        if (!means_gone(cause) && cause != EINVAL)
            tasks->trouble = cause;
        return false;
    }
    struct task *task = (struct task *)process_add(context->model, pid, sizeof *task);

    note_birth(tasks, context, task, stat.start_ticks);
    take_stat(tasks, context, task, &stat, reading);
    if (tasks->in_slices && !task->born)
        task->rated = task->process.reading; /* no frame may come between this and its first rate */
    return true;
}

bool tasks_read_unread(struct tasks *tasks, struct proc_context *context)
{
    const nanos deadline = tasks->in_slices ? clock_now(context->clock) + SLICE : NEVER;
    bool added = false;

    while (tasks->next_unread < tasks->unread.count) {
        const int pid = tasks->unread.items[tasks->next_unread++];

        if (pid <= 0 || process_find(context->model, pid))
            continue;
        added |= add_task(tasks, context, pid);
        if (tasks->in_slices && clock_now(context->clock) >= deadline)
            return added;
    }
    array_free(&tasks->unread);
    tasks->next_unread = 0;
    tasks->in_slices = false;
    return added;
}

bool tasks_discover(struct tasks *tasks, struct proc_context *context, struct fork_mark mark)
{
    /* What has been forked meanwhile will be found when the first list is done. */
    if (tasks->unread.count > 0)
        return tasks_read_unread(tasks, context);
    if (!discovery_find(&tasks->discovery, context, mark, &tasks->unread))
        tasks->trouble = errno;

    const bool added = tasks_read_unread(tasks, context);
    tasks->discovered_at = context->model->now;
    return added;
}

static bool is_orphaned(const struct model *model, const struct task *task)
{
    const struct task *parent = task_find(model, task->process.row.parent_pid);

    return parent &&
           (task_has_ended(parent) || parent->process.start_ticks > task->process.start_ticks);
}

static void hand_time_to_parent(const struct proc_context *context, const struct task *task)
{
    const struct process_reading *shown = &task->rated;
    struct task *parent = task_find(context->model, task->process.row.parent_pid);

    /* A parent that has ended too passes its children's time on. */
    for (int depth = 0; parent && parent->gone && depth < ANCESTOR_LIMIT; depth++)
        parent = task_find(context->model, parent->process.row.parent_pid);
    if (!parent)
        return;
    parent->child_ended = true;
    parent->children_shown_seconds +=
        shown->reaped_seconds + (shown->cpu_time >= 0 ? to_seconds(shown->cpu_time)
                                                      : proc_tick_seconds(context, shown->ticks));
}

static bool is_gone(struct process *process, void *context)
{
    (void)context;
    return ((const struct task *)process)->gone;
}

void tasks_remove_gone(struct tasks *tasks, struct proc_context *context)
{
    struct model *model = context->model;

    if (!tasks->some_ended)
        return;
    /* A process is given a new parent without running. */
    for (size_t i = 0; i < model->processes.count; i++) {
        struct task *task = map_at(&model->processes, i);

        if (task->gone)
            hand_time_to_parent(context, task);
        else if (is_orphaned(model, task))
            tasks_read(tasks, context, task, read_clocks(context, task->process.row.pid), false);
    }
    processes_remove_if(model, is_gone, NULL);
    tasks->some_ended = false;
}
