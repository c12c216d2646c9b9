#include "source/proc/thread_waits.h"

#include "wire/proc/proc_task.h"

struct roster {
    int pid;
    bool used;
    id_list tids;
};

struct sum {
    nanos waited;
    uint32_t turns;
    size_t threads; /* that could be read */
};

static struct sum add_up(struct proc_context *context, const struct roster *roster)
{
    struct sum sum = {0};

    for (size_t i = 0; i < roster->tids.count && i < 2 * THREADS_OF_ONE_PROCESS; i++) {
        struct task_schedstat schedstat;

        if (!task_schedstat_parse(proc_read_often(&context->files, "/proc/%d/task/%d/schedstat",
                                                  roster->pid, roster->tids.items[i]),
                                  &schedstat))
            continue;
        if (__builtin_add_overflow(sum.waited, schedstat.waited, &sum.waited))
            return (struct sum){0};
        sum.turns += (uint32_t)schedstat.turns;
        sum.threads++;
    }
    return sum;
}

static struct roster *roster_of(struct thread_waits *waits, int pid)
{
    struct roster *roster = map_get(&waits->rosters, &pid, sizeof pid);

    if (!roster) {
        roster = xcalloc(1, sizeof *roster);
        roster->pid = pid;
        map_put(&waits->rosters, &roster->pid, sizeof pid, roster);
    }
    roster->used = true;
    return roster;
}

/* While a process has as many threads as before and none has ended, it has no new one. */
nanos thread_waits_sum(struct thread_waits *waits, struct proc_context *context,
                       const struct process_row *process, uint32_t *turns)
{
    struct roster *roster = roster_of(waits, process->pid);
    const size_t threads = (size_t)process->thread_count;
    struct sum sum = roster->tids.count == threads ? add_up(context, roster) : (struct sum){0};

    if (sum.threads != threads) {
        proc_list(&context->files, &roster->tids, "", "/proc/%d/task", process->pid);
        sum = add_up(context, roster);
    }
    *turns = sum.turns;
    return sum.threads > 0 ? sum.waited : -1;
}

static void free_roster(void *roster)
{
    array_free(&((struct roster *)roster)->tids);
    free(roster);
}

static bool free_if_unused(void *value, void *context)
{
    struct roster *roster = value;

    (void)context;
    if (!roster->used) {
        free_roster(roster);
        return true;
    }
    roster->used = false;
    return false;
}

void thread_waits_tidy(struct thread_waits *waits)
{
    map_remove_if(&waits->rosters, free_if_unused, NULL);
}

void thread_waits_free(struct thread_waits *waits)
{
    map_free(&waits->rosters, free_roster);
}
