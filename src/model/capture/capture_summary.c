#include "model/capture/capture_summary.h"

const char *const usage_names[] = {
    [USAGE_TICK_PERCENT] = "cpuPercentOneCore",
    [USAGE_CLOCK_PERCENT] = "cpuClockPercent",
    [USAGE_RSS_MIB] = "rssMiB",
    [USAGE_PSS_MIB] = "pssMiB",
    [USAGE_COUNT] = NULL,
};

static void add_polls(struct capture_summary *summary, const struct ring *polls,
                      struct period period)
{
    const struct index_range range = timed_ring_range(polls, period);
    struct summary_progress *progress = &summary->progress;

    for (size_t i = range.first; i < range.end; i++) {
        const struct poll_record *poll = ring_at(polls, i);

        if (progress->last_poll != LONG_AGO)
            tally_add(progress->poll_intervals, to_ms(poll->time - progress->last_poll));
        progress->listened += poll->time - nanos_max(progress->last_poll, progress->unbroken_since);
        progress->last_poll = poll->time;
        summary->missed_polls += poll->missed;
    }
    summary->polls += range.end - range.first;
}

void capture_summary_begin(struct capture_summary *summary, bool is_long,
                           const struct summary_filter *filter)
{
    *summary = (struct capture_summary){
        .message_status = SOURCE_UNAVAILABLE,
        .sampling.counts_children = true,
        .progress = {.filter = filter, .is_long = is_long, .until = LONG_AGO},
    };
    summary->progress.poll_intervals = summary_tallies(summary, 1);
    summary_begin_services(summary);
}

void capture_summary_add(struct capture_summary *summary, const struct model *model,
                         struct period period)
{
    struct summary_progress *progress = &summary->progress;

    if (period.from != progress->until) {
        progress->unbroken_since = period.from;
        progress->last_poll = LONG_AGO;
    }
    progress->until = period.to;
    progress->covered += period.to - period.from;
    add_polls(summary, &model->polls, period);
    summary_add_services(summary, model, period);
    if (summary_wants(progress->filter, PROCESS_SUBJECT))
        summary_add_processes(summary, model, period);
}

void capture_summary_finish(struct capture_summary *summary)
{
    summary->poll_interval_ms = tally_finish(summary->progress.poll_intervals);
    summary_finish_services(summary);
    summary_finish_processes(summary);
}

void capture_summary_take(struct capture_summary *summary, const struct model *model,
                          struct period period, const struct summary_filter *filter)
{
    capture_summary_begin(summary, false, filter);
    if (model)
        capture_summary_add(summary, model, period);
    capture_summary_finish(summary);
}

void capture_summary_free(struct capture_summary *summary)
{
    arena_free(&summary->arena);
    *summary = (struct capture_summary){0};
}
