#include "model/capture/captured_recorded.h"

#include "base/text.h"
#include "model/model.h"

enum {
    TICKS_PER_SECOND = 100 /* a list does not say, but it is so on every machine that writes one */
};

typedef ARRAY(const struct process *) process_list;

static int busiest_first(const void *left, const void *right)
{
    const struct process_row *a = &(*(const struct process *const *)left)->row;
    const struct process_row *b = &(*(const struct process *const *)right)->row;

    if (a->cpu_percent != b->cpu_percent)
        return a->cpu_percent > b->cpu_percent ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

static process_list targets_of(const struct model *model)
{
    process_list list = {0};

    for (size_t i = 0; i < model->processes.count; i++) {
        const struct process *process = map_at(&model->processes, i);

        if (model->watchlist.watches.count > 0
                ? watchlist_find(&model->watchlist, process->row.pid) != NULL
                : process->row.cpu_percent > 0)
            *array_push(&list) = process;
    }
    if (list.count > TARGETS_PER_POLL_LIMIT && model->watchlist.watches.count == 0)
        qsort(list.items, list.count, sizeof *list.items, busiest_first);
    return list;
}

static struct family_usage sample_children(const struct model *model, const kinship_list *kin,
                                           const struct process *parent, struct family *family,
                                           nanos time)
{
    const bool is_first = !family->has_baseline;
    descendant_list members = {0};
    double cpu_percent = 0;

    for (size_t i = 0; i < kin->count; i++) {
        if (kin->items[i].ancestor != parent->row.pid)
            continue;

        const struct process *child = process_find(model, kin->items[i].pid);
        *array_push(&members) = (struct descendant){
            .pid = child->row.pid,
            .started = from_seconds(fmax(child->row.start_seconds, 0)),
            .cpu_seconds =
                to_seconds(nanos_max(child->reading.cpu_time, 0)) + child->reading.reaped_seconds,
            .rss_mib = child->row.rss_mib,
            .pss_mib = child->pss_mib,
        };
        cpu_percent += child->row.cpu_percent;
    }
    struct family_usage usage =
        family_update(family, members, parent->reading.reaped_seconds, time);
    /* A qlog has two lists a minute, and the first may come before the manager has spoken. */
    if (is_first)
        usage.cpu_percent = (float)cpu_percent;
    return usage;
}

/* Returns false if there is no room for another process. */
static bool sample(struct model *model, const struct process *process, const kinship_list *kin,
                   nanos time)
{
    const struct process_row *row = &process->row;
    const struct watch *watch = watchlist_find(&model->watchlist, row->pid);
    const bool dated = row->start_seconds > 0 && row->start_seconds < 1e12;
    const uint64_t start = dated ? (uint64_t)llround(row->start_seconds * TICKS_PER_SECOND) : 0;
    struct captured_process *target = captured_find(&model->captured, row->pid, start);

    if (!target)
        target = captured_add(&model->captured, row->pid, start, row->name, process->comm);
    if (!target)
        return false;
    text_replace(&target->requested_name, row->name); /* the manager may name it only later */
    captured_add_sample(
        target,
        (struct captured_sample){
            .time = model->now,
            .tick_percent = isnan(row->cpu_percent) ? missing(MISSING_BASELINE) : row->cpu_percent,
            .clock_percent = missing(MISSING_FIELD),
            .rss_mib = row->rss_mib,
            .pss_mib = process->pss_mib,
            .children = watch && watch->origin == WATCH_MANAGER
                            ? sample_children(model, kin, process, &target->family, time)
                            : (struct family_usage){0},
        });
    return true;
}

void captured_sample_recorded(struct model *model, nanos time)
{
    struct target_round round = {.time = model->now};
    process_list targets = targets_of(model);
    kinship_list kin = {0};

    kinship_find(model, &kin);
    captured_forget(&model->captured, model->now);
    for (size_t i = 0; i < targets.count && i < TARGETS_PER_POLL_LIMIT; i++) {
        round.requested++;
        if (!sample(model, targets.items[i], &kin, time))
            round.skipped_instances++;
    }
    round.skipped_targets = (uint16_t)fmin((double)(targets.count - round.requested), UINT16_MAX);
    captured_add_round(&model->captured, &round);
    array_free(&targets);
    array_free(&kin);
}
