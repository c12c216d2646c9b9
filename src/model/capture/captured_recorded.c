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

/* Returns false if there is no room for another process. */
static bool sample(struct model *model, const struct process *process)
{
    const struct process_row *row = &process->row;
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
        });
    return true;
}

void captured_sample_recorded(struct model *model)
{
    struct target_round round = {.time = model->now};
    process_list targets = targets_of(model);

    captured_forget(&model->captured, model->now);
    for (size_t i = 0; i < targets.count && i < TARGETS_PER_POLL_LIMIT; i++) {
        round.requested++;
        if (!sample(model, targets.items[i]))
            round.skipped_instances++;
    }
    round.skipped_targets = (uint16_t)fmin((double)(targets.count - round.requested), UINT16_MAX);
    captured_add_round(&model->captured, &round);
    array_free(&targets);
}
