#include "model/capture/family.h"

#include "model/model.h"

enum {
    GENERATION_LIMIT = 16, /* also ends the walk where a recording's parents form a circle */
    MEMBER_LIMIT = 256,
};

/* New processes are looked for about this often, so time that is found late is about this old. */
#define BACKLOG_SECONDS 1.0

/* 0 if there is none, or if the process is itself listed. */
static int listed_ancestor(const struct model *model, const struct map *listed,
                           const struct process *process)
{
    for (int generation = 0; process && generation < GENERATION_LIMIT; generation++) {
        if (map_get(listed, &process->row.pid, sizeof process->row.pid))
            return generation > 0 ? process->row.pid : 0;
        process = process_find(model, process->row.parent_pid);
    }
    return 0;
}

void kinship_find(const struct model *model, kinship_list *list)
{
    struct map listed = {0};

    for (size_t i = 0; i < model->watchlist.watches.count; i++) {
        struct watch *watch = &model->watchlist.watches.items[i];

        if (watch->origin == WATCH_MANAGER && watch->running &&
            !map_get(&listed, &watch->pid, sizeof watch->pid))
            map_put(&listed, &watch->pid, sizeof watch->pid, watch);
    }
    list->count = 0;
    for (size_t i = 0; listed.count > 0 && i < model->processes.count; i++) {
        const struct process *process = map_at(&model->processes, i);
        const int ancestor = listed_ancestor(model, &listed, process);

        if (ancestor > 0 && list->count < MEMBER_LIMIT)
            *array_push(list) = (struct kinship){ancestor, process->row.pid};
    }
    map_free(&listed, NULL);
}

static const struct descendant *find_member(const descendant_list *list,
                                            const struct descendant *wanted)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].pid == wanted->pid &&
            llabs(list->items[i].started - wanted->started) < SECOND)
            return &list->items[i];
    return NULL;
}

/*
 * The CPU time used since the last reading. That of a child which ends passes to the total of the
 * parent that waits for it, where only the part that was never seen is news.
 */
static double cpu_seconds_since(struct family *family, const descendant_list *members,
                                double reaped_seconds, double elapsed)
{
    double gained = 0;

    for (size_t i = 0; i < family->members.count; i++)
        if (!find_member(members, &family->members.items[i]))
            family->counted_seconds += family->members.items[i].cpu_seconds;
    for (size_t i = 0; i < members->count; i++) {
        const struct descendant *member = &members->items[i];
        const struct descendant *before = find_member(&family->members, member);

        if (before)
            gained += fmax(member->cpu_seconds - before->cpu_seconds, 0);
        else if (member->started >= family->since)
            family->backlog_seconds += member->cpu_seconds;
    }
    const double reaped = fmax(reaped_seconds - family->reaped_seconds, 0);
    const double repeated = fmin(family->counted_seconds, reaped + gained);

    family->counted_seconds -= repeated;
    family->backlog_seconds += fmax(reaped - repeated, 0);
    gained -= fmax(repeated - reaped, 0);

    /* All at once, a second's work would read as 2000% in a poll of 50 ms. */
    const double due = fmax(family->backlog_seconds / BACKLOG_SECONDS, 1) * elapsed;
    const double paid = fmin(family->backlog_seconds, due);

    family->backlog_seconds -= paid;
    return gained + paid;
}

struct family_usage family_update(struct family *family, descendant_list members,
                                  double reaped_seconds, nanos now)
{
    const double elapsed = to_seconds(now - family->time);
    struct family_usage usage = {members.count > 0 ? NAN : 0, .count = (uint32_t)members.count};

    if (!family->has_baseline)
        family->since = now;
    else if (elapsed > 0)
        usage.cpu_percent =
            (float)(100 * cpu_seconds_since(family, &members, reaped_seconds, elapsed) / elapsed);
    for (size_t i = 0; i < members.count; i++) {
        usage.rss_mib += (float)members.items[i].rss_mib;
        usage.pss_mib += (float)fmax(members.items[i].pss_mib, 0);
    }
    array_free(&family->members);
    family->members = members;
    family->reaped_seconds = reaped_seconds;
    family->time = now;
    family->has_baseline = true;
    return usage;
}

void family_free(struct family *family)
{
    array_free(&family->members);
    *family = (struct family){0};
}
