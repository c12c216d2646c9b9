#include "source/proc/contention.h"

#include "base/text.h"
#include "source/proc/placement.h"
#include "source/proc/threads.h"

enum {
    BUSY_PERCENT = 3,
    RIVAL_LIMIT = 8,
    RIVAL_THREAD_LIMIT = 256,
    WAITER_LIMIT = 16,
};

typedef ARRAY(struct task *) task_list;

static int busiest_first(const void *left, const void *right)
{
    const double a = (*(struct task *const *)left)->process.row.cpu_percent;
    const double b = (*(struct task *const *)right)->process.row.cpu_percent;

    return (a < b) - (a > b);
}

static task_list list_busy(const struct model *model)
{
    task_list busy = {0};

    for (size_t i = 0; i < model->processes.count; i++) {
        struct task *task = map_at(&model->processes, i);

        if (task->process.row.cpu_percent >= BUSY_PERCENT)
            *array_push(&busy) = task;
    }
    if (busy.count > 1)
        qsort(busy.items, busy.count, sizeof *busy.items, busiest_first);
    return busy;
}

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

static bool watches_nothing(const struct model *model)
{
    for (size_t i = 0; i < model->sources.count; i++)
        if (!text_equal(model->sources.items[i]->type, SOURCE_PROC) &&
            model->sources.items[i]->status == SOURCE_AVAILABLE)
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

static bool is_pinned(struct proc_context *context, int pid)
{
    char buffer[AFFINITY_SIZE];
    const char *affinity = placement_affinity(context, pid, pid, buffer);

    return affinity && placement_is_one_core(affinity);
}

/* On a busy machine everything waits, which is a fault only for one that was given a core. */
static void nominate_waiters(struct proc_context *context)
{
    struct model *model = context->model;

    for (size_t i = 0, count = 0; i < model->processes.count && count < WAITER_LIMIT; i++) {
        struct task *task = map_at(&model->processes, i);

        if (task->process.row.wait_percent >= NOTABLE_WAIT_PERCENT && !task->kernel_thread &&
            is_pinned(context, task->process.row.pid)) {
            inspection_require(model, &task->process, INSPECT_WAITING);
            count++;
        }
    }
}

/* A process's own `stat` gives the core of its first thread alone. */
static void nominate_rivals(struct model *model)
{
    task_list busy = list_busy(model);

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

    if (watches_nothing(model) && has_several_cores(&model->machine.row))
        nominate_waiters(context);
    if (anyone_suffers(model))
        nominate_rivals(model);
}

static void find_worst_thread(const struct process *process)
{
    const struct task_notes *notes = task_notes(process);
    struct contention *contention = &process->inspection->contention;

    *contention = (struct contention){0};
    for (size_t i = 0; i < notes->threads.count; i++) {
        const struct thread *thread = &notes->threads.items[i];

        if (thread->sustained_wait_percent <= contention->sustained_percent)
            continue;
        contention->since = thread->waiting_since;
        contention->sustained_percent = thread->sustained_wait_percent;
        contention->percent = thread->row.wait_percent;
        contention->tid = thread->row.tid;
        contention->core = thread->stat.core;
        text_copy(contention->thread, sizeof contention->thread, thread->stat.comm);
    }
}

static void weigh_rival(struct contention *contention, int pid, const char *name, double percent)
{
    if (percent < BUSY_PERCENT || percent <= contention->rival_percent)
        return;
    contention->rival_pid = pid;
    contention->rival_percent = percent;
    text_copy(contention->rival, sizeof contention->rival, name);
}

static void weigh_process(const struct process *victim, const struct process *other)
{
    struct contention *contention = &victim->inspection->contention;
    const struct task_notes *notes = task_notes(other);
    bool by_thread = other == victim;
    double percent = 0;

    for (size_t i = 0; notes && i < notes->threads.count; i++) {
        const struct thread *thread = &notes->threads.items[i];

        if (isnan(thread->row.cpu_percent))
            continue;
        by_thread = true;
        if (thread->stat.core != contention->core || thread->row.tid == contention->tid)
            continue;
        if (other == victim)
            weigh_rival(contention, other->row.pid, thread->stat.comm, thread->row.cpu_percent);
        else
            percent += thread->row.cpu_percent;
    }
    if (!by_thread && other->row.core == contention->core)
        percent = fmin(other->row.cpu_percent, 100);
    weigh_rival(contention, other->row.pid, other->row.name, percent);
}

void contention_review(struct proc_context *context)
{
    const struct model *model = context->model;
    const struct watchlist *list = &model->watchlist;

    for (size_t i = 0; i < list->inspected.count; i++)
        find_worst_thread(list->inspected.items[i]);
    if (!anyone_suffers(model))
        return;
    task_list busy = list_busy(model);

    for (size_t i = 0; i < list->inspected.count; i++)
        for (size_t other = 0; suffers(list->inspected.items[i]) && other < busy.count; other++)
            weigh_process(list->inspected.items[i], &busy.items[other]->process);
    array_free(&busy);
}
