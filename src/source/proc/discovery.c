#include "source/proc/discovery.h"

#include "wire/proc_scan.h"

enum {
    RESERVED_PIDS = 300, /* a wrap-around starts again from here */
    TRIES_ALWAYS_WORTHWHILE = 256
};

/* A pid can also be chosen, as a restore from a checkpoint does, and only a listing shows that. */
#define LISTING_GOOD_FOR (30 * SECOND)

static int read_pid_limit(struct proc_context *context)
{
    const char *text = proc_read(&context->files, "/proc/sys/kernel/pid_max");
    int limit;

    return text && scan_id(&text, &limit) ? limit : 0;
}

/* Pids are handed out in order, so unless they wrapped, the new ones lie between the marks. */
static bool can_try_range(const struct discovery *discovery, const struct proc_context *context,
                          struct fork_mark mark)
{
    const double forks = mark.forks - discovery->mark.forks;
    const double lap = (double)discovery->pid_limit - RESERVED_PIDS - mark.task_count;
    const size_t worthwhile = TRIES_ALWAYS_WORTHWHILE + context->model->processes.count;

    return context->cpu_clock && discovery->retry_after > 0 && forks >= 0 && forks < lap / 2 &&
           mark.last_pid >= discovery->mark.last_pid && mark.last_pid >= discovery->retry_after &&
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
        discovery->pid_limit = context->cpu_clock ? read_pid_limit(context) : 0;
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
