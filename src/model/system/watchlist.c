#include "model/system/watchlist.h"

#include "base/text.h"

static struct watch *find_from(const struct watchlist *list, enum watch_origin origin, int pid)
{
    for (size_t i = 0; i < list->watches.count; i++)
        if (list->watches.items[i].origin == origin && list->watches.items[i].pid == pid)
            return &list->watches.items[i];
    return NULL;
}

void watchlist_add(struct watchlist *list, enum watch_origin origin, int pid)
{
    if (list->watches.count >= WATCH_LIMIT || find_from(list, origin, pid))
        return;
    *array_push(&list->watches) = (struct watch){.origin = origin, .pid = pid, .running = true};
}

void watchlist_add_ended(struct watchlist *list, int pid, const char *name, int exit_code,
                         nanos now)
{
    if (list->watches.count < WATCH_LIMIT)
        *array_push(&list->watches) = (struct watch){WATCH_EXPLICIT,
                                                     pid,
                                                     .last_name = xstrdup(name),
                                                     .exit_code = exit_code,
                                                     .exit_is_known = true,
                                                     .down_since = now};
}

static void remove_at(struct watchlist *list, size_t index)
{
    struct watch *watch = &list->watches.items[index];

    free(watch->name);
    free(watch->last_name);
    memmove(watch, watch + 1, (--list->watches.count - index) * sizeof *watch);
}

void watchlist_remove(struct watchlist *list, enum watch_origin origin, int pid)
{
    const struct watch *watch = find_from(list, origin, pid);

    if (watch)
        remove_at(list, (size_t)(watch - list->watches.items));
}

/* Managers list in a fixed order, so the search starts where the last name was found. */
static size_t managed_index(struct watchlist *list, const char *name, size_t hint)
{
    const size_t count = list->watches.count;

    for (size_t step = 0; step < count; step++) {
        const struct watch *watch = &list->watches.items[(hint + step) % count];

        if (watch->origin == WATCH_MANAGER && text_equal(watch->name, name))
            return (hint + step) % count;
    }
    if (count < WATCH_LIMIT)
        *array_push(&list->watches) =
            (struct watch){.origin = WATCH_MANAGER, .name = xstrdup(name)};
    return count;
}

static void update_managed(struct watch *watch, const struct managed_process *process, nanos now)
{
    const bool down = process->should_run && !process->running;

    /* A process that the manager stopped on purpose and starts again has not restarted. */
    if (process->running && watch->should_run && watch->listed_pid > 0 &&
        process->pid != watch->listed_pid) {
        watch->previous_pid = watch->pid > 0 ? watch->pid : watch->listed_pid;
        watch->restarted_at = now;
        if (watch->running)
            watch->exit_code = 0; /* it died unseen */
    }
    if (down)
        watch->exit_code = process->exit_code;
    watch->down_since = !down ? 0 : watch->down_since ? watch->down_since : now;
    if (process->pid > 0 || !down)
        watch->listed_pid = process->pid;
    watch->running = process->running;
    watch->should_run = process->should_run;
}

static void translate(const struct pid_space *space, struct watch *watch)
{
    if (watch->origin == WATCH_MANAGER)
        watch->pid = space->is_replayed ? 0 : pid_space_local(space, watch->listed_pid);
}

void watchlist_translate(struct watchlist *list)
{
    list->space.changes++;
    for (size_t i = 0; i < list->watches.count; i++)
        translate(&list->space, &list->watches.items[i]);
}

void watchlist_set_managed(struct watchlist *list, const struct managed_process *processes,
                           size_t count, nanos now)
{
    bool listed[WATCH_LIMIT] = {false};

    for (size_t i = 0, index = 0; i < count; i++, index++) {
        index = managed_index(list, processes[i].name, index);
        if (index < WATCH_LIMIT) {
            update_managed(&list->watches.items[index], &processes[i], now);
            translate(&list->space, &list->watches.items[index]);
            listed[index] = true;
        }
    }
    for (size_t i = list->watches.count; i-- > 0;)
        if (list->watches.items[i].origin == WATCH_MANAGER && !listed[i])
            remove_at(list, i);
}

const struct watch *watchlist_find(const struct watchlist *list, int pid)
{
    const struct watch *found = NULL;

    for (size_t i = 0; i < list->watches.count; i++) {
        const struct watch *watch = &list->watches.items[i];

        if (watch->pid == pid && watch->running && (!found || !found->name))
            found = watch;
    }
    return found;
}

const char *watch_name(const struct watch *watch)
{
    return watch->name ? watch->name : watch->last_name;
}

void watchlist_free(struct watchlist *list)
{
    while (list->watches.count > 0)
        remove_at(list, list->watches.count - 1);
    array_free(&list->watches);
    array_free(&list->names);
    array_free(&list->inspected);
    array_free(&list->space.pairs);
    map_free(&list->thread_owners, free);
}
