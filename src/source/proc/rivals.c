#include "source/proc/rivals.h"

#include "base/text.h"
#include "wire/proc/proc_machine.h"

enum {
    BUSY_PERCENT = 1,
    EAGER_PERCENT = 40, /* running or waiting, from which a thread counts as wanting a core */
    GROUP_LIMIT = 64,
};

/* The CPU time that is used on some cores, by who uses it. */
struct census {
    int core;          /* the one that counts, unless there is a list */
    const char *cores; /* or NULL */
    int core_count;
    struct rival groups[GROUP_LIMIT];
    size_t group_count;
    double percent;
    int count;
};

static double load_of(const struct task *task)
{
    const struct process_row *row = &task->process.row;

    return row->cpu_percent + fmax(row->children_cpu_percent, 0);
}

static int busiest_first(const void *left, const void *right)
{
    const double a = load_of(*(struct task *const *)left);
    const double b = load_of(*(struct task *const *)right);

    return (a < b) - (a > b);
}

task_list rivals_list_busy(const struct model *model)
{
    task_list busy = {0};

    for (size_t i = 0; i < model->processes.count; i++)
        if (load_of(map_at(&model->processes, i)) >= BUSY_PERCENT)
            *array_push(&busy) = map_at(&model->processes, i);
    if (busy.count > 1)
        qsort(busy.items, busy.count, sizeof *busy.items, busiest_first);
    return busy;
}

static bool counts_core(const struct census *census, int core)
{
    return census->cores ? cpu_list_has(census->cores, core) : core == census->core;
}

/* Processes of one name are one rival, and so are all the victim's own threads. */
static void charge(struct census *census, enum rival_kind kind, int pid, const char *name,
                   double percent)
{
    struct rival *group = census->groups, *end = group + census->group_count;

    if (!(percent >= BUSY_PERCENT))
        return;
    percent /= census->core_count;
    census->percent += percent;
    census->count++;
    while (group < end &&
           (group->kind != kind || (kind != RIVAL_OWN_THREAD && !text_equal(group->name, name))))
        group++;
    if (group == census->groups + GROUP_LIMIT)
        return;
    if (group == end)
        census->groups[census->group_count++] = (struct rival){.kind = kind};
    if (percent > group->busiest_percent) {
        group->busiest_percent = percent;
        group->pid = pid;
        text_copy(group->name, sizeof group->name, name);
    }
    group->percent += percent;
    group->count++;
}

/* A process's own `stat` gives the core of its first thread alone. */
static double use_by(const struct census *census, const struct process *process)
{
    const struct task_notes *notes = task_notes(process);
    double percent = NAN;

    for (size_t i = 0; notes && i < notes->threads.count; i++) {
        const struct thread *thread = &notes->threads.items[i];

        if (!isnan(thread->row.cpu_percent))
            percent = fmax(percent, 0) +
                      (counts_core(census, thread->stat.core) ? thread->row.cpu_percent : 0);
    }
    if (isnan(percent) && counts_core(census, process->row.core))
        return fmin(process->row.cpu_percent, 100.0 * census->core_count);
    return percent;
}

static void charge_siblings(struct census *census, const struct process *victim,
                            const struct thread *waiter)
{
    const struct task_notes *notes = task_notes(victim);

    for (size_t i = 0; i < notes->threads.count; i++) {
        const struct thread *thread = &notes->threads.items[i];

        if (thread != waiter && counts_core(census, thread->stat.core))
            charge(census, RIVAL_OWN_THREAD, victim->row.pid, thread->stat.comm,
                   thread->row.cpu_percent);
    }
}

static struct rivals survey(struct census *census, const task_list *busy,
                            const struct process *victim, const struct thread *waiter)
{
    struct rivals rivals = {.core_count = census->core_count};

    charge_siblings(census, victim, waiter);
    for (size_t i = 0; i < busy->count; i++) {
        const struct process *other = &busy->items[i]->process;
        const struct process_row *row = &other->row;

        if (other != victim)
            charge(census, RIVAL_PROCESS, row->pid, row->name, use_by(census, other));
        if (counts_core(census, row->core) && row->children_cpu_percent > 0)
            charge(census, RIVAL_CHILDREN, row->pid, row->name,
                   fmin(row->children_cpu_percent, 100.0 * census->core_count));
    }
    for (size_t i = 0; i < census->group_count; i++)
        if (census->groups[i].percent > rivals.largest.percent)
            rivals.largest = census->groups[i];
    rivals.percent = census->percent;
    rivals.count = census->count;
    return rivals;
}

static int count_eager_threads(const struct task_notes *notes, const char *affinity)
{
    int count = 0;

    for (size_t i = 0; i < notes->threads.count; i++) {
        const struct thread *thread = &notes->threads.items[i];

        count += text_equal(thread->affinity, affinity) &&
                 thread->row.cpu_percent + thread->row.wait_percent >= EAGER_PERCENT;
    }
    return count;
}

void rivals_find(const task_list *busy, const struct process *victim, const struct thread *thread)
{
    struct contention *contention = &victim->inspection->contention;
    struct census here = {.core = thread->stat.core, .core_count = 1};
    const int allowed = thread->affinity ? cpu_list_count(thread->affinity) : 0;

    contention->allowed_cores = allowed;
    contention->eager_threads = count_eager_threads(task_notes(victim), thread->affinity);
    contention->rivals = survey(&here, busy, victim, thread);
    if (allowed < 2 || contention_is_explained_by(contention, contention->rivals.largest.percent))
        return;
    /* Threads that are free to move are on their last core only by chance. */
    struct census anywhere = {.cores = thread->affinity, .core_count = allowed};
    const struct rivals wider = survey(&anywhere, busy, victim, thread);

    if (contention_is_explained_by(contention, wider.largest.percent) ||
        wider.percent > contention->rivals.percent)
        contention->rivals = wider;
}

double rivals_real_time_percent(const struct model *model, int core)
{
    double percent = 0;

    for (size_t i = 0; i < model->processes.count; i++) {
        const struct task *task = map_at(&model->processes, i);
        const struct task_notes *notes = task_notes(&task->process);

        if (!notes && task->real_time && task->process.row.core == core)
            percent += fmax(task->process.row.cpu_percent, 0);
        for (size_t j = 0; notes && j < notes->threads.count; j++) {
            const struct thread *thread = &notes->threads.items[j];

            if (task_stat_is_real_time(&thread->stat) && thread->stat.core == core)
                percent += fmax(thread->row.cpu_percent, 0);
        }
    }
    return fmin(percent, 100);
}
