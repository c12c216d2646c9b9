#include "model/capture/capture_summary.h"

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

static void add_process(struct capture_summary *summary, const struct captured_process *process,
                        struct period period)
{
    const struct index_range range = timed_ring_range(&process->samples, period);
    struct process_summary row = {.pid = process->pid, .start_ticks = process->start_ticks};
    struct tally ticks = {0}, clock = {0}, rss = {0};

    for (size_t i = range.first; i < range.end; i++) {
        const struct captured_sample *sample = ring_at(&process->samples, i);

        if (isfinite(sample->rss_mib)) { /* otherwise it stands for a read that failed */
            row.first_seen = rss.values.count == 0 ? sample->time : row.first_seen;
            row.last_seen = sample->time;
        }
        tally_add(&ticks, sample->tick_percent);
        tally_add(&clock, sample->clock_percent);
        tally_add(&rss, sample->rss_mib);
    }
    row.tick_percent = tally_finish(&ticks);
    row.clock_percent = tally_finish(&clock);
    row.rss_mib = tally_finish(&rss);
    if (row.rss_mib.count == 0)
        return;
    row.comm = arena_strdup(&summary->arena, process->comm);
    row.requested_name = arena_strdup(&summary->arena, process->requested_name);
    *arena_push(&summary->arena, &summary->processes) = row;
}

static void add_processes(struct capture_summary *summary,
                          const struct captured_processes *captured, struct period period)
{
    sum_rounds(&summary->sampling, &captured->rounds, period);
    for (size_t i = 0; i < captured->seen.count; i++)
        add_process(summary, captured->seen.items[i], period);
}

void summarise_processes(struct capture_summary *summary, const struct model *model,
                         struct period period)
{
    struct captured_processes busiest;

    summary->sampling.ticks_per_second = model->captured.ticks_per_second;
    summary->sampling.page_bytes = model->captured.page_bytes;
    add_processes(summary, &model->captured, period);
    if (summary->sampling.requested > 0 || summary->processes.count > 0)
        return;

    captured_init(&busiest);
    captured_busiest(model, period, &busiest);
    add_processes(summary, &busiest, period);
    captured_free(&busiest);
    summary->sampling.busiest = true;
}
