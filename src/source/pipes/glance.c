#include "source/pipes/glance.h"

#include "wire/proc/proc_task.h"

static const enum posture postures[DOING_COUNT] = {
    [DOING_BLOCKED] = POSTURE_WRITING, [DOING_COMPUTE] = POSTURE_RUNNING,
    [DOING_DISK] = POSTURE_DISK,       [DOING_STARVED] = POSTURE_READING,
    [DOING_SLEEP] = POSTURE_SLEEPING,  [DOING_DEVICE] = POSTURE_READING,
    [DOING_POLL] = POSTURE_POLLING,    [DOING_CHILD] = POSTURE_POLLING,
    [DOING_PEER] = POSTURE_FILE_LOCK,
};

/* By `wchan` there is no address, and a timeout cannot be ruled out. */
static enum posture posture_at_futex(const struct thread_wait *wait)
{
    if (wait->has_timeout || !wait->address)
        return POSTURE_TIMED_WAIT;
    if (wait->is_mutex)
        return POSTURE_MUTEX_WAIT;
    if (wait->is_join)
        return POSTURE_JOINING;
    /* Another process may wake it, so it is no more shut in than a reader of a pipe. */
    return wait->is_shared ? POSTURE_READING : POSTURE_PEER_WAIT;
}

void glance_record(struct sampler *sampler, struct thread_log *log, const struct thread_wait *wait,
                   enum doing doing, bool may_have_run, nanos now)
{
    const struct glance *last = ring_newest(&log->glances);
    struct task_schedstat totals;

    if (last && !may_have_run)
        totals = (struct task_schedstat){last->ran, last->waited, last->turns};
    else if (!task_schedstat_parse(
                 proc_read_often(&sampler->files, "/proc/%d/task/%d/schedstat", log->pid, log->tid),
                 &totals))
        return;
    *(struct glance *)ring_push(&log->glances) = (struct glance){
        .time = now,
        .ran = totals.ran,
        .waited = totals.waited,
        .turns = (uint32_t)totals.turns,
        .posture = wait->kind == WAIT_FUTEX ? posture_at_futex(wait) : postures[doing],
        .address = wait->address,
        .signals = wait->signals,
        .is_in_epoll = wait->kind == WAIT_EPOLL,
    };
}
