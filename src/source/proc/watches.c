#include "source/proc/watches.h"

#include <limits.h>

#include "base/text.h"
#include "source/proc/deaths.h"
#include "wire/proc/proc_scan.h"

int watches_owner_of(int tid, void *context)
{
    struct proc_files *files = &((struct proc_context *)context)->files;
    const double pid = scan_value(proc_read(files, "/proc/%d/status", tid), "Tgid:");

    return pid <= INT_MAX ? (int)pid : 0;
}

/* `exit_status` is negative if it is unknown. */
static void mark_down(struct watch *watch, int exit_status, nanos now)
{
    watch->exit_is_known = exit_status >= 0;
    watch->running = false;
    watch->down_since = now;
    watch->exit_code = exit_code_of(exit_status);
}

static void follow_absent(struct proc_context *context, struct watch *watch)
{
    const int owner = watch->running ? watches_owner_of(watch->pid, context) : 0;

    if (owner > 0 && process_find(context->model, owner)) {
        watch->pid = owner;
        return;
    }
    /* The clock of a process can be read even where /proc hides it. */
    if (watch->running && proc_cpu_time(context, watch->pid) < 0)
        mark_down(watch, -1, context->model->now);
}

static void follow_explicit(struct proc_context *context, struct watch *watch)
{
    const struct task *task = task_find(context->model, watch->pid);

    if (!task) {
        follow_absent(context, watch);
    } else if (watch->last_name && watch->start_ticks != task->process.start_ticks) {
        if (watch->running)
            mark_down(watch, -1, context->model->now);
    } else if (watch->running || !watch->last_name) {
        text_replace(&watch->last_name, task->process.row.name);
        watch->start_ticks = task->process.start_ticks;
        watch->running = true;
        watch->down_since = 0;
        if (task_has_ended(task))
            mark_down(watch, deaths_status(context, task), context->model->now);
    }
}

void watches_follow_explicit(struct proc_context *context)
{
    struct watchlist *list = &context->model->watchlist;

    for (size_t i = 0; i < list->watches.count; i++)
        if (list->watches.items[i].origin == WATCH_EXPLICIT)
            follow_explicit(context, &list->watches.items[i]);
}

bool watches_have_command(const struct watches *watches, const struct model *model)
{
    for (size_t i = 0; i < model->watchlist.watches.count; i++)
        if (model->watchlist.watches.items[i].origin == WATCH_COMMAND)
            return true;
    return watches->following;
}

/* Returns whether one of them was not known as a descendant before. */
static bool review_command_watches(struct watches *watches, struct proc_context *context)
{
    struct watchlist *list = &context->model->watchlist;
    bool some_new = false;

    for (size_t i = list->watches.count; i-- > 0;) {
        const struct watch *watch = &list->watches.items[i];
        struct task *task = task_find(context->model, watch->pid);

        if (watch->origin != WATCH_COMMAND)
            continue;
        if (task && !watches->following)
            *watches = (struct watches){true, task->process.start_ticks};
        if (task && !task->descendant)
            some_new = task->descendant = true;
        if (task ? task_has_ended(task) : proc_cpu_time(context, watch->pid) < 0)
            watchlist_remove(list, WATCH_COMMAND, watch->pid);
    }
    return some_new;
}

/* An orphan's parent is pipetop, which has made itself their reaper. */
static bool descends(const struct watches *watches, const struct proc_context *context,
                     const struct task *task)
{
    const int parent_pid = task->process.row.parent_pid;
    const struct task *parent = task_find(context->model, parent_pid);

    return task->process.start_ticks >= watches->command_ticks &&
           (parent_pid == context->self_pid || (parent && parent->descendant));
}

void watches_follow_command(struct watches *watches, struct proc_context *context, bool some_new)
{
    struct model *model = context->model;

    some_new |= review_command_watches(watches, context);
    while (some_new && watches->following) {
        some_new = false;
        for (size_t i = 0; i < model->processes.count; i++) {
            struct task *task = map_at(&model->processes, i);

            if (task->descendant || !descends(watches, context, task))
                continue;
            some_new = task->descendant = true;
            if (!task_has_ended(task))
                watchlist_add(&model->watchlist, WATCH_COMMAND, task->process.row.pid);
        }
    }
}
