#include "source/proc/deaths.h"

#include "wire/proc/process_handle.h"

enum {
    HANDLE_LIMIT = 64
};

void deaths_prepare(struct proc_context *context)
{
    const struct watchlist *list = &context->model->watchlist;
    const size_t most = size_min(HANDLE_LIMIT, context->files.kept_limit / 2);
    size_t handles = 0;

    for (size_t i = 0; context->native && i < list->watches.count && handles < most; i++) {
        const struct watch *watch = &list->watches.items[i];
        const struct process *process = process_find(context->model, watch->pid);
        struct task_notes *notes = process ? task_notes(process) : NULL;

        /* A manager says itself how its processes ended. */
        if (!notes || watch->origin == WATCH_MANAGER)
            continue;
        if (notes->handle < 0)
            notes->handle = process_handle_open(watch->pid);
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
