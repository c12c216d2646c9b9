#include "source/proc/contention.h"

#include <limits.h>
#include <sched.h>

#include "base/text.h"
#include "source/proc/placement.h"
#include "source/proc/rivals.h"
#include "source/proc/threads.h"

enum {
    RIVAL_LIMIT = 8,
    RIVAL_THREAD_LIMIT = 256,
    WAITER_LIMIT = 16,
};

static bool suffers(const struct process *process)
{
    return process->inspection->reasons & (INSPECT_WATCHED | INSPECT_WAITING | INSPECT_STAGE) &&
           process->inspection->contention.sustained_percent >= NOTABLE_WAIT_PERCENT;
}

static bool anyone_suffers(const struct model *model)
{
    for (size_t i = 0; i < model->watchlist.inspected.count; i++)
        if (suffers(model->watchlist.inspected.items[i]))
            return true;
    return false;
}

/* A source that was named, or that once had stages, is watched even while it does not answer. */
static bool watches_nothing(const struct proc_context *context)
{
    const struct model *model = context->model;

    for (size_t i = 0; i < model->pipelines.count; i++)
        if (model->pipelines.items[i]->nodes.count > 0)
            return false;
    for (size_t i = 0; i < model->sources.count; i++)
        if (!text_equal(model->sources.items[i]->type, SOURCE_PROC) &&
            (!context->searching || model->sources.items[i]->status == SOURCE_AVAILABLE))
            return false;
    return model->watchlist.watches.count == 0;
}

static bool has_several_cores(const struct system_row *system)
{
    size_t online = 0;

    for (size_t i = 0; i < system->cores.count; i++)
        online += system->cores.items[i].online;
    return online > 1;
}

/* On a busy machine everything waits, which is a fault only for one that was given a core. */
static void nominate_waiters(struct proc_context *context)
{
    struct model *model = context->model;

    for (size_t i = 0, count = 0; i < model->processes.count && count < WAITER_LIMIT; i++) {
        struct task *task = map_at(&model->processes, i);

        if (task->process.row.wait_percent >= NOTABLE_WAIT_PERCENT && !task->kernel_thread &&
            placement_is_pinned(context, task->process.row.pid)) {
            inspection_require(model, &task->process, INSPECT_WAITING);
            count++;
        }
    }
}

/* A process's own `stat` gives the core of its first thread alone. */
static void nominate_rivals(struct model *model)
{
    task_list busy = rivals_list_busy(model);

    for (size_t i = 0, count = 0; i < busy.count && count < RIVAL_LIMIT; i++) {
        struct process *process = &busy.items[i]->process;

        if (process->row.thread_count > 1 && process->row.thread_count <= RIVAL_THREAD_LIMIT) {
            inspection_require(model, process, INSPECT_RIVAL);
            count++;
        }
    }
    array_free(&busy);
}

void contention_nominate(struct proc_context *context)
{
    struct model *model = context->model;

    if (watches_nothing(context) && has_several_cores(&model->machine.row))
        nominate_waiters(context);
    if (anyone_suffers(model))
        nominate_rivals(model);
}

enum {
    BEYOND_NICE = 50
};

/* Who yields to whom. Real-time priorities differ by design, and all of them are in a hurry. */
static int urgency_of(const struct task_stat *stat)
{
    if (task_stat_is_real_time(stat))
        return BEYOND_NICE;
    return stat->policy == SCHED_IDLE ? -BEYOND_NICE
                                      : -2 * stat->nice - (stat->policy == SCHED_BATCH);
}

/* A thread is in the background if it is below one at work: below normal, or below real time. */
static int foreground_urgency(const struct task_notes *notes)
{
    int highest = INT_MIN;

    for (size_t i = 0; i < notes->threads.count; i++)
        if (notes->threads.items[i].ran && urgency_of(&notes->threads.items[i].stat) > highest)
            highest = urgency_of(&notes->threads.items[i].stat);
    return highest > 0 && highest < BEYOND_NICE ? 0 : highest;
}

/* One in the background counts only while no other waits badly. */
static const struct thread *find_worst_thread(const struct task_notes *notes, int foreground)
{
    const struct thread *worst = NULL;
    double most = 0;

    for (size_t i = 0; i < notes->threads.count; i++) {
        const struct thread *thread = &notes->threads.items[i];
        const double weight =
            thread->sustained_wait_percent / (urgency_of(&thread->stat) < foreground ? 4 : 1);

        if (weight > most) {
            most = weight;
            worst = thread;
        }
    }
    return worst;
}

/* A budget's period is a second by default, so the mean must span more than one. */
static double smoothed(double before, double value, nanos interval)
{
    return before > 0 ? before + (value - before) * fmin(1, to_seconds(interval) / 2) : value;
}

/* Returns the thread that it is about, or NULL. */
static const struct thread *review(const struct proc_context *context,
                                   const struct process *process)
{
    const int foreground = foreground_urgency(task_notes(process));
    const struct thread *thread = find_worst_thread(task_notes(process), foreground);
    struct contention *contention = &process->inspection->contention;
    const double real_time_before = contention->real_time_percent;

    *contention = (struct contention){0};
    if (!thread)
        return NULL;
    contention->since = thread->waiting_since;
    contention->sustained_percent = thread->sustained_wait_percent;
    contention->percent = thread->row.wait_percent;
    contention->running_percent = thread->row.cpu_percent;
    contention->tid = thread->row.tid;
    contention->core = thread->stat.core;
    contention->is_background = urgency_of(&thread->stat) < foreground;
    contention->is_urgent = urgency_of(&thread->stat) > 0;
    contention->has_rested = thread->has_rested;
    contention->is_real_time = task_stat_is_real_time(&thread->stat);
    if (contention->is_real_time && thread->sustained_wait_percent >= 1)
        contention->real_time_percent =
            smoothed(real_time_before, rivals_real_time_percent(context->model, thread->stat.core),
                     context->interval);
    text_copy(contention->thread, sizeof contention->thread, thread->stat.comm);
    return thread;
}

void contention_review(struct proc_context *context)
{
    const struct model *model = context->model;
    const struct watchlist *list = &model->watchlist;
    task_list busy = {0};

    for (size_t i = 0; i < list->inspected.count; i++) {
        const struct process *process = list->inspected.items[i];
        const struct thread *thread = review(context, process);

        if (!thread || !suffers(process))
            continue;
        if (!busy.items)
            busy = rivals_list_busy(model);
        rivals_find(&busy, process, thread);
    }
    array_free(&busy);
}
