/*
 * Any number may be some process's pid by chance. A manager's processes are known by being children
 * of one parent, so the right reading of its list is the one that finds the largest such brood.
 */
#include "source/proc/namespaces.h"

#include "source/proc/task.h"
#include "wire/proc/proc_scan.h"

enum {
    FEWEST_TO_JUDGE = 2,
    GENERATIONS = 4, /* of descendants that are translated */
};

struct member {
    int stated, local, parent;
};

typedef ARRAY(struct member) member_list;

struct brood {
    int parent;
    size_t size;
};

static bool is_listed_as_running(const struct watch *watch)
{
    return watch->origin == WATCH_MANAGER && watch->running && watch->listed_pid > 0;
}

static bool is_listed(const struct watchlist *list, int pid)
{
    for (size_t i = 0; i < list->watches.count; i++)
        if (is_listed_as_running(&list->watches.items[i]) &&
            list->watches.items[i].listed_pid == pid)
            return true;
    return false;
}

/* Counts the listed ones only. */
static struct brood largest_brood(const struct watchlist *list, const member_list *members)
{
    member_list listed = {0};
    struct brood largest = {0};

    for (size_t i = 0; i < members->count; i++)
        if (is_listed(list, members->items[i].stated))
            *array_push(&listed) = members->items[i];
    for (size_t i = 0; i < listed.count; i++) {
        struct brood brood = {listed.items[i].parent};

        for (size_t j = i; j < listed.count; j++)
            brood.size += listed.items[j].parent == brood.parent;
        if (brood.size > largest.size)
            largest = brood;
    }
    array_free(&listed);
    return largest;
}

/* The process's pid as it sees it itself; 0 if that is in our namespace, or unknown. */
static int inner_pid(struct proc_context *context, int pid)
{
    const char *ids = scan_find(proc_read(&context->files, "/proc/%d/status", pid), "NSpid:");
    int id = 0, depth = 0;

    while (ids && scan_id(&ids, &id))
        depth++;
    return depth > 1 ? id : 0;
}

static member_list list_members(struct proc_context *context, bool below)
{
    const struct map *processes = &context->model->processes;
    member_list members = {0};

    for (size_t i = 0; i < processes->count; i++) {
        const struct task *task = map_at(processes, i);
        const struct process_row *row = &task->process.row;
        const int stated = task->kernel_thread ? 0
                           : below             ? inner_pid(context, row->pid)
                                               : row->pid;

        if (stated > 0)
            *array_push(&members) = (struct member){stated, row->pid, row->parent_pid};
    }
    return members;
}

static bool descends_from(const struct model *model, int pid, int ancestor)
{
    for (int i = 0; i < GENERATIONS && pid != ancestor; i++) {
        const struct process *process = process_find(model, pid);

        pid = process ? process->row.parent_pid : 0;
    }
    return pid == ancestor;
}

/* Other namespaces use the same numbers, so only the manager and its descendants are taken. */
static bool adopt_larger_brood(struct proc_context *context, size_t least)
{
    struct watchlist *list = &context->model->watchlist;
    member_list members = list_members(context, true);
    const struct brood brood = largest_brood(list, &members);

    for (size_t i = 0; brood.size >= least && i < members.count; i++)
        if (descends_from(context->model, members.items[i].local, brood.parent))
            *array_push(&list->space.pairs) =
                (struct pid_pair){members.items[i].stated, members.items[i].local};
    array_free(&members);
    return brood.size >= least;
}

static enum pid_origin find_origin(struct proc_context *context, size_t listed)
{
    member_list members = list_members(context, false);
    const size_t ours = largest_brood(&context->model->watchlist, &members).size;
    const size_t half = (listed + 1) / 2;

    array_free(&members);
    if (ours < listed && adopt_larger_brood(context, ours < half ? half : ours + 1))
        return PIDS_TRANSLATED;
    return ours >= half ? PIDS_OURS : PIDS_UNSEEN;
}

void namespaces_review(struct namespaces *namespaces, struct proc_context *context)
{
    struct watchlist *list = &context->model->watchlist;
    const enum pid_origin before = list->space.origin;
    uint64_t hash = 0;
    size_t listed = 0;

    for (size_t i = 0; i < list->watches.count; i++) {
        if (is_listed_as_running(&list->watches.items[i])) {
            hash = hash * 1000003 + (uint64_t)list->watches.items[i].listed_pid;
            listed++;
        }
    }
    if (hash == namespaces->list_hash || listed < FEWEST_TO_JUDGE || list->space.is_replayed)
        return;
    namespaces->list_hash = hash;
    list->space.pairs.count = 0;
    list->space.origin = find_origin(context, listed);
    if (before != PIDS_OURS || list->space.origin != PIDS_OURS)
        watchlist_translate(list);
}
