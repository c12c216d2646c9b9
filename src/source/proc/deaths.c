#include "source/proc/deaths.h"

#include <signal.h>

#include "base/text.h"
#include "source/proc/limits/supplies.h"
#include "wire/proc/process_handle.h"

enum {
    HANDLE_LIMIT = 64
};

/* Between the kernel's count of a kill and the end of a large process, which frees its memory. */
#define DYING_TAKES (3 * SECOND)
#define START_UP_SECONDS 5.0

void deaths_prepare(struct proc_context *context)
{
    const struct watchlist *list = &context->model->watchlist;
    const size_t most = size_min(HANDLE_LIMIT, context->files.kept_limit / 2);
    size_t handles = 0;

    for (size_t i = 0; context->native && i < list->inspected.count && handles < most; i++) {
        const struct process *process = list->inspected.items[i];
        struct task_notes *notes = task_notes(process);

        /* A manager says itself how its processes ended. */
        if (!process_is_judged(process) || process_is_managed(context->model, process->row.pid))
            continue;
        if (notes->handle < 0)
            notes->handle = process_handle_open(process->row.pid);
        handles++;
    }
}

/* A zombie's status reads 0 to whoever may not trace it, and to them `io` is refused. */
static int status_of_zombie(struct proc_context *context, const struct task *task)
{
    const bool is_shown =
        task->exit_status != 0 || proc_read(&context->files, "/proc/%d/io", task->process.row.pid);

    return !task->gone && is_shown ? task->exit_status : -1;
}

int deaths_status(struct proc_context *context, const struct task *task)
{
    const struct task_notes *notes = task_notes(&task->process);
    int status;

    if (notes && notes->handle >= 0 && process_handle_status(notes->handle, &status))
        return status;
    return status_of_zombie(context, task);
}

static bool is_recent(const struct proc_context *context, nanos time)
{
    return time && time >= context->measured_at - DYING_TAKES;
}

/* A group's count is of its own members, but a group may be removed as soon as it is empty. */
static void seek_kill(struct proc_context *context, const struct group_reader *groups,
                      struct paging *paging, const struct process *process, struct death *death)
{
    struct cgroup *own =
        process->membership ? process->membership->groups[CONTROLLER_MEMORY] : NULL;
    const struct cgroup *limiting = group_with_least_memory_left(own);

    if (own)
        group_files_read_kills(groups->hierarchies, context, (struct group_notes *)own);
    paging_read_kills(paging, context);

    const bool is_counted = own && is_recent(context, own->killed_at);
    if (!is_counted && ((own && own->counts_kills) || !is_recent(context, paging->killed_at)))
        return;
    death->ran_out = true;
    death->lacked = ALLOWANCE_MEMORY;
    death->is_inferred = !is_counted && death->exit_code == 0;
    if (limiting &&
        !(allowance_left(&limiting->memory) > context->model->machine.row.memory_available_mib)) {
        group_title(limiting, death->place);
        death->limit = limiting->memory.limit;
    }
}

static bool began_with_parent(const struct model *model, const struct process *process)
{
    const struct process *parent = process_find(model, process->row.parent_pid);

    return parent && process->row.start_seconds - parent->row.start_seconds < START_UP_SECONDS;
}

void deaths_note(struct proc_context *context, const struct group_reader *groups,
                 struct paging *paging)
{
    struct model *model = context->model;

    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        struct process *process = model->watchlist.inspected.items[i];
        struct task *task = (struct task *)process;

        if (task->mourned || !task_has_ended(task) || !process_is_judged(process))
            continue;
        const int status = deaths_status(context, task);
        struct death death = {model->now, process->row.pid, .exit_code = exit_code_of(status)};

        task->mourned = true;
        death.parent_pid = process->row.parent_pid;
        death.feeder_pid = process_feeder(process, context->measured_at);
        death.is_fixture = began_with_parent(model, process);
        text_copy(death.name, sizeof death.name, process->row.name);
        if (status < 0 || death.exit_code == -SIGKILL)
            seek_kill(context, groups, paging, process, &death);
        if (death.exit_code == -SIGBUS)
            supplies_explain_bus_error(context, process, &death);
        if (death.ran_out || death.exit_code != 0)
            *(struct death *)ring_push(&model->deaths) = death;
    }
}
