#include "source/proc/inspector.h"

#include <unistd.h>

#include "source/proc/contention.h"
#include "source/proc/limits/descriptors.h"
#include "source/proc/threads.h"
#include "source/proc/writers.h"
#include "wire/proc/proc_scan.h"

enum {
    SPLIT_EVERY_FRAMES = 10 /* or when the total has changed */
};

void inspector_mark_visible(const struct model *model, bool visible)
{
    for (size_t i = 0; i < model->attention.visible_pids.count; i++) {
        struct task *task = task_find(model, model->attention.visible_pids.items[i]);

        if (task)
            task->visible = visible;
    }
}

/* Only what the process holds for itself can leak: files and queues fill up and then stay so. */
static void split_memory(struct proc_context *context, const struct process *process)
{
    struct process_detail *detail = &process->inspection->detail;
    struct task_notes *notes = task_notes(process);
    const char *status = proc_read_often(&context->files, "/proc/%d/status", process->row.pid);

    detail->anonymous_mib = scan_value(status, "RssAnon:") / 1024;
    detail->file_mib = scan_value(status, "RssFile:") / 1024;
    detail->shared_mib = scan_value(status, "RssShmem:") / 1024;
    notes->rss_mib = process->row.rss_mib;
    process->inspection->around.swapped_mib = fmax(0, scan_value(status, "VmSwap:") / 1024);
    notes->memory.reserved_mib = scan_value(status, "VmData:") / 1024;
    notes->memory.peak_mib =
        scan_value(status, "VmHWM:") / 1024 - detail->file_mib - detail->shared_mib;
    notes->memory.mib = isnan(detail->anonymous_mib)
                            ? process->row.rss_mib
                            : detail->anonymous_mib + process->inspection->around.swapped_mib;
}

static void measure_memory(struct proc_context *context, const struct task *task)
{
    const struct process *process = &task->process;
    struct inspection *inspection = process->inspection;
    struct task_notes *notes = task_notes(process);

    if (process->row.rss_mib != notes->rss_mib || inspection->reasons & INSPECT_SHOWN ||
        ((unsigned)process->row.pid + context->frame_number) % SPLIT_EVERY_FRAMES == 0)
        split_memory(context, process);
    notes->memory.time = context->model->now;
    notes->memory.age = proc_age(context, process);
    notes->memory.is_flat_out =
        process->row.cpu_percent + fmax(threads_wait_percent(notes), 0) >= FLAT_OUT_PERCENT;
    trend_add(&inspection->memory, &notes->memory);
    inspection->detail.growth_mib_per_minute = inspection->memory.growth.mib_per_minute;
}

static void measure_disk_use(struct proc_context *context, const struct task *task)
{
    const struct process *process = &task->process;
    struct process_detail *detail = &process->inspection->detail;
    struct task_notes *notes = task_notes(process);
    const bool still = !notes->has_unread_use && !isnan(notes->written_bytes);
    const double faults = (double)notes->stat.major_faults;
    const double written =
        still ? notes->written_bytes : writers_bytes_of(context, process->row.pid);
    const double frames =
        notes->use_read_at < context->measured_at
            ? (double)(context->model->now - notes->use_read_at) / (double)context->interval
            : 1;

    detail->major_faults_per_second = proc_rate(context, notes->major_faults, faults) / frames;
    detail->write_bytes_per_second = proc_rate(context, notes->written_bytes, written) / frames;
    notes->use_read_at = context->model->now;
    notes->major_faults = faults;
    notes->written_bytes = written;
}

static void measure(struct proc_context *context, struct task *task)
{
    threads_measure(context, task);
    if (task->process.row.detail) {
        struct task_notes *notes = task_notes(&task->process);

        measure_memory(context, task);
        notes->has_unread_use |= task->ran || task->process.reading.cpu_time < 0;
        if (threads_can_wait(context, task))
            return;
        measure_disk_use(context, task);
        descriptors_measure(context, task);
        notes->has_unread_use = false;
    }
}

void inspector_measure(struct proc_context *context)
{
    const struct watchlist *list = &context->model->watchlist;

    threads_plan(context);
    for (size_t i = 0; i < list->inspected.count; i++) {
        struct process *process = list->inspected.items[i];

        measure(context, (struct task *)process);
        process->row.wait_percent = threads_wait_percent(task_notes(process));
        process->row.wait_per_run_ms = threads_wait_per_run_ms(task_notes(process));
    }
}

void inspector_publish(const struct model *model)
{
    for (size_t i = 0; i < model->watchlist.inspected.count; i++)
        threads_publish((struct task *)model->watchlist.inspected.items[i]);
}

static void free_notes(void *notes)
{
    const int handle = ((struct task_notes *)notes)->handle;

    if (handle >= 0)
        close(handle);
    threads_free(notes);
    array_free(&((struct task_notes *)notes)->connections);
    free(notes);
}

static void begin(struct proc_context *context, struct task *task)
{
    struct process *process = &task->process;
    struct task_notes *notes = xmalloc(sizeof *notes);

    *notes = (struct task_notes){.stat = {.pid = process->row.pid, .core = -1, .policy = -1},
                                 .major_faults = NAN,
                                 .written_bytes = NAN,
                                 .rss_mib = NAN,
                                 .handle = -1,
                                 .descriptor_limit = NAN,
                                 .limit_read_at = LONG_AGO,
                                 .listed_at = LONG_AGO,
                                 .probe_until = LONG_AGO};
    process->inspection->notes = notes;
    process->inspection->free_notes = free_notes;
    if (task_stat_parse(proc_read_often(&context->files, "/proc/%d/stat", process->row.pid),
                        &notes->stat))
        measure(context, task);
}

static void show(struct model *model, int pid)
{
    struct process *process = process_find(model, pid);

    if (process)
        inspection_require(model, process, INSPECT_SHOWN);
}

void inspector_choose(struct proc_context *context)
{
    struct model *model = context->model;
    const struct attention *attention = &model->attention;

    inspections_clear_reasons(model);
    inspections_follow_watchlist(model);
    inspections_follow_pipelines(model);
    show(model, attention->opened_pid);
    for (size_t i = 0; attention->threads && i < attention->visible_pids.count; i++)
        show(model, attention->visible_pids.items[i]);
    for (size_t i = 0; attention->every_thread && i < model->processes.count; i++)
        inspection_require(model, map_at(&model->processes, i), INSPECT_SHOWN);
    contention_nominate(context);
    inspections_settle(model);
    for (size_t i = 0; i < model->watchlist.inspected.count; i++)
        if (!task_notes(model->watchlist.inspected.items[i]))
            begin(context, (struct task *)model->watchlist.inspected.items[i]);
}
