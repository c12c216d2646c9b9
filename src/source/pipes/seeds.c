#include "source/pipes/seeds.h"

#define BUSY_PERCENT 2.0
#define YOUTH_SECONDS 0.3

enum {
    BUSIEST = 8,
    THREADS_OF_A_FILTER = 64, /* a process with more is an application, and costly to look at */
    GENERATION_LIMIT = 64,
};

bool seeds_are_named(const struct model *model)
{
    for (size_t i = 0; i < model->watchlist.watches.count; i++)
        if (watch_is_users(&model->watchlist.watches.items[i]))
            return true;
    return model->watchlist.names.count > 0;
}

static bool is_busy(const struct process *process, int self_pid)
{
    return process->row.cpu_percent >= BUSY_PERCENT && process->row.pid != self_pid &&
           process->row.thread_count <= THREADS_OF_A_FILTER;
}

bool seeds_exist(const struct model *model, const struct pipeline *own, int self_pid)
{
    if (seeds_are_named(model))
        return true;
    for (size_t i = 0; i < model->pipelines.count; i++)
        if (model->pipelines.items[i] != own &&
            model->pipelines.items[i]->source->status == SOURCE_AVAILABLE)
            return false;
    for (size_t i = 0; i < model->processes.count; i++)
        if (is_busy(map_at(&model->processes, i), self_pid))
            return true;
    return false;
}

static bool is_named(const struct model *model, int pid)
{
    for (size_t i = 0; i < model->watchlist.watches.count; i++) {
        const struct watch *watch = &model->watchlist.watches.items[i];

        if (watch->pid == pid && watch->running && watch_is_users(watch))
            return true;
    }
    return false;
}

static bool descends_from_named(const struct model *model, const struct process *process)
{
    for (int step = 0; process && step < GENERATION_LIMIT; step++) {
        if (process->row.watched && is_named(model, process->row.pid))
            return true;
        process = process_find(model, process->row.parent_pid);
    }
    return false;
}

static double least_of_the_busiest(const struct model *model, int self_pid)
{
    ARRAY(double) loads = {0};

    for (size_t i = 0; i < model->processes.count; i++)
        if (is_busy(map_at(&model->processes, i), self_pid))
            *array_push(&loads) = ((struct process *)map_at(&model->processes, i))->row.cpu_percent;

    const double least = loads.count > BUSIEST ? percentile_of(loads.items, loads.count,
                                                               1 - BUSIEST / (double)loads.count)
                                               : BUSY_PERCENT;
    array_free(&loads);
    return least;
}

void seeds_fill(struct survey *survey, const struct model *model, int self_pid)
{
    const double uptime = to_seconds(model->now + model->boot_offset);
    const bool named = survey->is_thorough = seeds_are_named(model);
    const double least_percent = named ? NAN : least_of_the_busiest(model, self_pid);
    const struct process *self = process_find(model, self_pid);
    size_t seeds = 0;

    for (size_t i = 0; i < model->processes.count; i++) {
        const struct process *process = map_at(&model->processes, i);
        const struct process_row *row = &process->row;
        const bool is_young = fabs(uptime - row->start_seconds) < YOUTH_SECONDS;
        const bool is_seed =
            !is_young && (named ? descends_from_named(model, process)
                                : is_busy(process, self_pid) && row->cpu_percent >= least_percent);
        /* pipetop is left out, but its ancestors are those of the command that it started. */
        const int parent_pid =
            self && row->parent_pid == self_pid ? self->row.parent_pid : row->parent_pid;

        if (row->pid == self_pid || row->state == process_state_name('Z'))
            continue;
        seeds += is_seed;
        *array_push(&survey->candidates) =
            (struct candidate){row->pid, parent_pid,
                               is_seed && seeds <= MEMBER_LIMIT ? ROLE_SEED : ROLE_NONE, is_young};
    }
    survey->is_cut = seeds > MEMBER_LIMIT;
}
