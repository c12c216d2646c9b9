#include "source/proc/thread_waits.h"

#include "wire/proc/proc_task.h"

struct thread_list {
    int pid;
    bool used;
    id_list tids;
};

struct sum {
    nanos waited;
    uint32_t turns;
    size_t threads; /* that could be read */
};

static struct sum add_up(struct proc_context *context, const struct thread_list *list)
{
    struct sum sum = {0};

    for (size_t i = 0; i < list->tids.count && i < 2 * THREADS_OF_ONE_PROCESS; i++) {
        struct task_schedstat schedstat;

        if (!task_schedstat_parse(proc_read_often(&context->files, "/proc/%d/task/%d/schedstat",
                                                  list->pid, list->tids.items[i]),
                                  &schedstat))
            continue;
        if (__builtin_add_overflow(sum.waited, schedstat.waited, &sum.waited))
            return (struct sum){0};
        sum.turns += (uint32_t)schedstat.turns;
        sum.threads++;
    }
    return sum;
}

static struct thread_list *list_of(struct thread_waits *waits, int pid)
{
    struct thread_list *list = map_get(&waits->lists, &pid, sizeof pid);

    if (!list) {
        list = xcalloc(1, sizeof *list);
        list->pid = pid;
        map_put(&waits->lists, &list->pid, sizeof pid, list);
    }
    list->used = true;
    return list;
}

/* While a process has as many threads as before and none has ended, it has no new one. */
nanos thread_waits_sum(struct thread_waits *waits, struct proc_context *context,
                       const struct process_row *process, uint32_t *turns)
{
    struct thread_list *list = list_of(waits, process->pid);
    const size_t threads = (size_t)process->thread_count;
    struct sum sum = list->tids.count == threads ? add_up(context, list) : (struct sum){0};

    if (sum.threads != threads) {
        proc_list(&context->files, &list->tids, "", "/proc/%d/task", process->pid);
        sum = add_up(context, list);
    }
    *turns = sum.turns;
    return sum.threads > 0 ? sum.waited : -1;
}

static void free_list(void *list)
{
    array_free(&((struct thread_list *)list)->tids);
    free(list);
}

static bool free_if_unused(void *value, void *context)
{
    struct thread_list *list = value;

    (void)context;
    if (!list->used) {
        free_list(list);
        return true;
    }
    list->used = false;
    return false;
}

void thread_waits_tidy(struct thread_waits *waits)
{
    map_remove_if(&waits->lists, free_if_unused, NULL);
}

void thread_waits_free(struct thread_waits *waits)
{
    map_free(&waits->lists, free_list);
}
