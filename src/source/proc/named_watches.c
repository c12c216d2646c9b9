#include "source/proc/named_watches.h"

#include "base/text.h"
#include "source/proc/task.h"

enum {
    COMM_LENGTH = 15, /* the kernel cuts a name to this */
};

/* Whether the word that `command` begins with is the name, or a path that ends in it. */
static bool word_is(const char *command, const char *name)
{
    const size_t word = strcspn(command, " "), length = strlen(name);

    return word >= length && strncmp(command + word - length, name, length) == 0 &&
           (word == length || command[word - length - 1] == '/');
}

/* A script is known by its file's name, which has an extension and follows its interpreter's. */
static bool has_name(const struct process *process, const char *name)
{
    const char *command = process->command ? process->command : "";
    const char *argument = command + strcspn(command, " ");

    while (argument[0] == ' ' && argument[1] == '-')
        argument += 1 + strcspn(argument + 1, " ");
    return text_equal(process->row.name, name) || text_equal(process->comm, name) ||
           word_is(command, name) ||
           (process->comm && strlen(process->comm) == COMM_LENGTH &&
            text_starts_with(name, process->comm)) ||
           (argument[0] && strchr(name, '.') && word_is(argument + 1, name));
}

static struct watch *find_watch(const struct watchlist *list, const char *name, bool running)
{
    for (size_t i = 0; i < list->watches.count; i++)
        if (list->watches.items[i].asked == name && list->watches.items[i].running == running)
            return &list->watches.items[i];
    return NULL;
}

static size_t count_explicit(const struct watchlist *list, int pid, bool *has_pid)
{
    size_t count = 0;

    for (size_t i = 0; i < list->watches.count; i++) {
        const struct watch *watch = &list->watches.items[i];

        count += watch->origin == WATCH_EXPLICIT;
        *has_pid |= watch->origin == WATCH_EXPLICIT && watch->pid == pid;
    }
    return count;
}

/* A process that comes when the last of its name has ended is that one, restarted. */
static void watch_process(struct model *model, const struct process *process, const char *name)
{
    struct watchlist *list = &model->watchlist;
    struct watch *watch = find_watch(list, name, false);
    bool is_known = false;

    if (count_explicit(list, process->row.pid, &is_known) >= TARGETS_PER_POLL_LIMIT || is_known ||
        list->watches.count == WATCH_LIMIT)
        return;
    if (watch && !find_watch(list, name, true)) {
        watch->previous_pid = watch->pid;
        watch->restarted_at = model->now;
    } else {
        watch = array_push(&list->watches);
        *watch = (struct watch){WATCH_EXPLICIT, .asked = name};
    }
    watch->pid = process->row.pid;
    watch->start_ticks = process->start_ticks;
    watch->running = true;
    watch->down_since = 0;
    text_replace(&watch->last_name, process->row.name);
}

/* A name is down only when none of its processes is left, and then only once. */
static void forget_ended(struct watchlist *list, const char *name)
{
    bool is_covered = find_watch(list, name, true) != NULL;

    for (size_t i = list->watches.count; i-- > 0;) {
        const struct watch *watch = &list->watches.items[i];

        if (watch->asked != name || watch->running)
            continue;
        if (is_covered)
            watchlist_remove(list, WATCH_EXPLICIT, watch->pid);
        is_covered = true;
    }
}

void named_watches_follow(struct model *model, int self_pid)
{
    for (size_t i = 0; i < model->watchlist.names.count; i++) {
        const char *name = model->watchlist.names.items[i];

        for (size_t j = 0; j < model->processes.count; j++) {
            const struct task *task = map_at(&model->processes, j);

            if (task->process.row.pid != self_pid && !task_has_ended(task) &&
                has_name(&task->process, name))
                watch_process(model, &task->process, name);
        }
        forget_ended(&model->watchlist, name);
    }
}
