#include "source/proc/discovery.h"

enum {
    TRIES_ALWAYS_WORTHWHILE = 256
};

/* In case a fork slipped between the reading of the mark and the listing. */
#define LISTING_GOOD_FOR (30 * SECOND)

/*
 * Pids are handed out in order, so the new ones lie between the marks, unless there were more
 * forks than that: then they wrapped around, or one was chosen, as a restore from a checkpoint
 * does.
 */
static bool can_try_range(const struct discovery *discovery, const struct proc_context *context,
                          struct fork_mark mark)
{
    const double forks = mark.forks - discovery->mark.forks;
    const size_t worthwhile = TRIES_ALWAYS_WORTHWHILE + context->model->processes.count;

    return context->cpu_clock && discovery->retry_after > 0 && forks >= 0 &&
           forks <= mark.last_pid - discovery->mark.last_pid &&
           (size_t)(mark.last_pid - discovery->retry_after) <= worthwhile &&
           context->model->now - discovery->listed_at < LISTING_GOOD_FOR;
}

/* Only a process has a CPU-time clock of this kind, so this also passes over new threads. */
static void try_range(const struct proc_context *context, int after, int last, id_list *pids)
{
    for (int pid = last; pid > after; pid--)
        if (!process_find(context->model, pid) && proc_cpu_time(context, pid) >= 0)
            *array_push(pids) = pid;
}

bool discovery_find(struct discovery *discovery, struct proc_context *context,
                    struct fork_mark mark, id_list *pids)
{
    const bool counted = mark.forks > 0 && !discovery->unsure;
    bool found = true;

    pids->count = 0;
    if (counted && mark.forks == discovery->listed_forks)
        return true;
    if (counted && can_try_range(discovery, context, mark)) {
        try_range(context, discovery->retry_after, mark.last_pid, pids);
    } else {
        found = proc_list(&context->files, pids, "", "/proc");
        discovery->listed_at = context->model->now;
        discovery->listed_forks = mark.forks;
        discovery->unsure = !found;
    }
    /* A fork takes its pid a moment before its process can be seen. */
    const bool advanced = discovery->mark.last_pid > 0 && discovery->mark.last_pid <= mark.last_pid;

    discovery->retry_after = advanced ? discovery->mark.last_pid : mark.last_pid;
    discovery->mark = mark;
    return found;
}
