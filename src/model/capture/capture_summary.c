#include "model/capture/capture_summary.h"

static void summarise_polls(struct capture_summary *summary, const struct ring *polls,
                            struct period period)
{
    const struct index_range range = timed_ring_range(polls, period);
    const struct poll_record *previous = NULL;
    struct tally intervals = {0};

    for (size_t i = range.first; i < range.end; i++) {
        const struct poll_record *poll = ring_at(polls, i);

        if (previous)
            tally_add(&intervals, to_ms(poll->time - previous->time));
        summary->missed_polls += poll->missed;
        previous = poll;
    }
    summary->polls = range.end - range.first;
    summary->poll_interval_ms = tally_finish(&intervals);
}

void capture_summary_take(struct capture_summary *summary, const struct model *model,
                          struct period period, const struct summary_filter *filter)
{
    *summary = (struct capture_summary){.poll_interval_ms = no_samples()};
    summarise_services(summary, model, period, filter);
    if (!model)
        return;
    summarise_polls(summary, &model->polls, period);
    if (summary_wants(filter, PROCESS_SUBJECT))
        summarise_processes(summary, model, period);
}

void capture_summary_free(struct capture_summary *summary)
{
    arena_free(&summary->arena);
    *summary = (struct capture_summary){0};
}
