#include "base/text.h"
#include "model/capture/capture_summary.h"

/* A model forgets the processes that have ended, so a long summary can meet more than it holds. */
enum {
    SUMMARY_PROCESS_LIMIT = 4 * CAPTURED_PROCESS_LIMIT
};

static void sum_rounds(struct sampling_summary *sum, const struct ring *rounds,
                       struct period period)
{
    const struct index_range range = timed_ring_range(rounds, period);

    for (size_t i = range.first; i < range.end; i++) {
        const struct target_round *round = ring_at(rounds, i);

        sum->requested += round->requested;
        sum->skipped_targets += round->skipped_targets;
        sum->skipped_instances += round->skipped_instances;
        sum->pid_reuses += round->pid_reuses;
        for (size_t reason = 0; reason < MISSING_REASON_COUNT; reason++)
            sum->read_errors[reason] += round->read_errors[reason];
    }
}

/* Finds or adds it; NULL beyond the limit. */
static struct process_summary *row_for(struct capture_summary *summary,
                                       const struct captured_process *process, nanos first_seen)
{
    for (size_t i = 0; i < summary->processes.count; i++) {
        struct process_summary *row = &summary->processes.items[i];

        if (row->pid == process->pid && row->start_ticks == process->start_ticks)
            return row;
    }
    if (summary->processes.count == SUMMARY_PROCESS_LIMIT)
        return NULL;

    struct process_summary *row = arena_push(&summary->arena, &summary->processes);
    *row = (struct process_summary){.pid = process->pid,
                                    .start_ticks = process->start_ticks,
                                    .first_seen = first_seen,
                                    .tallies = summary_tallies(summary, 2 * (size_t)USAGE_COUNT)};
    return row;
}

static void add_sample(struct process_summary *row, const struct captured_sample *sample,
                       bool with_children)
{
    const struct family_usage *children = &sample->children;
    const double own[USAGE_COUNT] = {sample->tick_percent, sample->clock_percent, sample->rss_mib,
                                     sample->pss_mib};
    const double theirs[USAGE_COUNT] = {children->cpu_percent, children->cpu_percent,
                                        children->rss_mib, children->pss_mib};

    for (size_t usage = 0; usage < USAGE_COUNT; usage++) {
        tally_add(&row->tallies[usage], own[usage]);
        if (with_children)
            tally_add(&row->tallies[USAGE_COUNT + usage], !isfinite(own[usage]) ? own[usage]
                                                          : isnan(theirs[usage])
                                                              ? missing(MISSING_BASELINE)
                                                              : own[usage] + theirs[usage]);
    }
    row->has_children |= children->count > 0 || children->cpu_percent > 0;
    if (children->count > row->most_children)
        row->most_children = children->count;
}

static void keep_text(struct arena *arena, const char **slot, const char *text)
{
    if (!text_equal(*slot, text))
        *slot = arena_strdup(arena, text);
}

/* A sample without a size stands for a read that failed. */
static bool was_read(const struct captured_sample *sample)
{
    return isfinite(sample->rss_mib);
}

static void add_process(struct capture_summary *summary, const struct captured_process *process,
                        struct period period)
{
    const struct index_range range = timed_ring_range(&process->samples, period);
    size_t first = range.first;

    while (first < range.end && !was_read(ring_at(&process->samples, first)))
        first++;
    if (first == range.end)
        return;

    const struct captured_sample *sample = ring_at(&process->samples, first);
    struct process_summary *row = row_for(summary, process, sample->time);
    if (!row) {
        summary->sampling.skipped_instances += range.end - range.first;
        return;
    }
    keep_text(&summary->arena, &row->comm, process->comm);
    keep_text(&summary->arena, &row->requested_name, process->requested_name);
    for (size_t i = range.first; i < range.end; i++) {
        sample = ring_at(&process->samples, i);
        add_sample(row, sample, process->family.has_baseline);
        if (was_read(sample))
            row->last_seen = sample->time;
    }
}

static void add_processes(struct capture_summary *summary,
                          const struct captured_processes *captured, struct period period)
{
    sum_rounds(&summary->sampling, &captured->rounds, period);
    for (size_t i = 0; i < captured->seen.count; i++)
        add_process(summary, captured->seen.items[i], period);
}

void summary_add_processes(struct capture_summary *summary, const struct model *model,
                           struct period period)
{
    struct captured_processes busiest;

    summary->sampling.ticks_per_second = model->captured.ticks_per_second;
    summary->sampling.page_bytes = model->captured.page_bytes;
    add_processes(summary, &model->captured, period);
    summary->sampling.busiest = false;
    if (summary->sampling.requested > 0 || summary->processes.count > 0)
        return;

    captured_init(&busiest);
    captured_busiest(model, period, &busiest);
    add_processes(summary, &busiest, period);
    captured_free(&busiest);
    summary->sampling.busiest = true;
}

void summary_finish_processes(struct capture_summary *summary)
{
    for (size_t i = 0; i < summary->processes.count; i++) {
        struct process_summary *row = &summary->processes.items[i];

        for (size_t usage = 0; usage < USAGE_COUNT; usage++) {
            row->own[usage] = tally_finish(&row->tallies[usage]);
            row->with_children[usage] = tally_finish(&row->tallies[USAGE_COUNT + usage]);
        }
    }
}
