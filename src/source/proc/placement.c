#include "source/proc/placement.h"

#include <sched.h>
#include <stdio.h>

#include "base/text.h"
#include "wire/proc/proc_scan.h"

/* By the kernel's numbers. */
static const char *const policy_names[] = {"other", "fifo", "rr",       "batch",
                                           NULL,    "idle", "deadline", "ext"};

static void format_cores(const cpu_set_t *cores, char out[AFFINITY_SIZE])
{
    const size_t longest_range = sizeof ",1022-1023";
    size_t length = 0;

    out[0] = '\0';
    for (int core = 0, left = CPU_COUNT(cores); left > 0 && length + longest_range <= AFFINITY_SIZE;
         core++) {
        const int first = core;

        while (core < CPU_SETSIZE && CPU_ISSET((size_t)core, cores))
            core++;
        if (core == first)
            continue;
        left -= core - first;
        length += (size_t)sprintf(out + length, "%s%d", length ? "," : "", first);
        if (core - first > 1)
            length += (size_t)sprintf(out + length, "-%d", core - 1);
    }
}

const char *placement_affinity(struct proc_context *context, int pid, int tid,
                               char out[AFFINITY_SIZE])
{
    cpu_set_t cores;

    /* The system call costs a thirtieth of reading `status`. */
    if (context->native && sched_getaffinity(tid, sizeof cores, &cores) == 0) {
        format_cores(&cores, out);
        return out;
    }
    const char *list = scan_find(proc_read(&context->files, "/proc/%d/task/%d/status", pid, tid),
                                 "Cpus_allowed_list:");

    return list && scan_word(&list, ' ', out, AFFINITY_SIZE) ? out : NULL;
}

bool placement_is_pinned(struct proc_context *context, int pid)
{
    char buffer[AFFINITY_SIZE];
    const char *affinity = placement_affinity(context, pid, pid, buffer);

    return affinity && placement_is_one_core(affinity);
}

/* The busiest other watched process with a thread that may run only on those cores. */
static const struct process *resident_of(const struct model *model, const struct task *mover,
                                         const char *affinity)
{
    const struct process *found = NULL;

    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *other = model->watchlist.inspected.items[i];
        const struct task_notes *notes = task_notes(other);

        if (other == &mover->process || !notes || !other->row.watched ||
            (found && !(other->row.cpu_percent > found->row.cpu_percent)))
            continue;
        for (size_t t = 0; t < notes->threads.count; t++)
            if (text_equal(notes->threads.items[t].affinity, affinity))
                found = other;
    }
    return found;
}

static const char *cores_word(const char *affinity)
{
    return placement_is_one_core(affinity) ? "core" : "cores";
}

static void describe_move(const struct model *model, const struct task *task, const char *from,
                          const char *to, struct strbuf *text)
{
    const struct process *resident =
        placement_is_one_core(to) ? resident_of(model, task, to) : NULL;

    strbuf_format(text, "moved from %s %s to %s %s", cores_word(from), from, cores_word(to), to);
    if (resident)
        strbuf_format(text, ", where %s runs", resident->row.name);
}

static struct thread_row with_priority(struct thread_row row, const struct task_stat *stat)
{
    const bool real_time = stat->policy == SCHED_FIFO || stat->policy == SCHED_RR;

    row.policy = (size_t)stat->policy < COUNT_OF(policy_names) ? policy_names[stat->policy] : NULL;
    row.priority = real_time ? stat->real_time_priority : stat->nice;
    return row;
}

void placement_follow(struct proc_context *context, struct task *task, struct thread *thread)
{
    const struct model *model = context->model;
    char buffer[AFFINITY_SIZE];
    const char *affinity =
        placement_affinity(context, task->process.row.pid, thread->stat.pid, buffer);
    const struct thread_row before = thread->row, after = with_priority(before, &thread->stat);
    struct strbuf text = {0};

    /* A core that goes offline leaves every mask, which the machine's own finding covers. */
    if (affinity && thread->affinity && !text_equal(affinity, thread->affinity) &&
        !placement_change_is_recent(&model->machine.core_change, model->now))
        describe_move(model, task, thread->affinity, affinity, &text);
    if (before.policy && after.policy &&
        (before.policy != after.policy || before.priority != after.priority))
        strbuf_format(&text, "%schanged from policy %s, priority %.0f to policy %s, priority %.0f",
                      text.length ? " and " : "", before.policy, before.priority, after.policy,
                      after.priority);
    if (text.length > 0 && task->process.row.watched && model->now >= thread->settled_at) {
        if (thread->stat.pid != task->process.row.pid)
            strbuf_format(&text, " (thread %s)", thread->stat.comm);
        if (task->process.inspection->placement.time < model->now)
            placement_change_set(&task->process.inspection->placement, model->now, "%s", text.data);
    }
    strbuf_free(&text);
    thread->row = after;
    if (affinity)
        text_replace(&thread->affinity, affinity);
}
