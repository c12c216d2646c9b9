/*
 * A model holds two minutes, so a longer recording is summed up piece by piece as it plays. The
 * holes where segments are missing are in no piece, and so lower no rate.
 */
#include "monitor/replay_whole.h"

#include "analysis/live/ranking.h"
#include "model/capture/summary_latencies.h"
#include "monitor/replay.h"
#include "monitor/session/finding_log.h"
#include "output/frame/frame_copy.h"

#define LONGEST_PIECE (SERIES_AGE_LIMIT / 2)
/* Frames only carry findings and events here, so they can be few. */
#define FRAME_PERIOD (5 * SECOND)

struct run {
    const struct recording *recording;
    struct replay *replay;
    const struct model *model;
    const struct frame *last;
    struct finding_log log;
    struct capture_totals totals;
    struct hop_totals hops;
    nanos length, piece, counted; /* without the holes */
    progress_report *progress;
    const char *title;
};

static void play_until(struct run *run, nanos time)
{
    const struct recording *recording = run->recording;

    for (const struct frame *frame;
         run->model->now < time && (frame = replay_next(run->replay, NEVER));) {
        finding_log_add(&run->log, frame);
        frame_release(run->last);
        run->last = frame;
        if (run->progress)
            run->progress("Measuring", run->title,
                          (double)(run->model->now - recording->start) /
                              (double)(recording->end - recording->start));
    }
}

static void add_piece(struct run *run, struct period piece)
{
    struct parts *parts = &run->totals.parts;
    const nanos length = piece.to - piece.from;
    const double middle = ((double)run->counted + (double)length / 2) / (double)run->length;

    play_until(run, piece.to);
    capture_summary_add(&run->totals.summary, run->model, piece);
    hop_totals_add(&run->hops, run->model, piece);
    if (parts->count > 0 && length >= run->piece / 2)
        parts_add(parts, (size_t)(middle * (double)parts->count), run->model, piece);
    run->counted += length;
}

/* Its last messages are seen by the first poll after its end. */
static struct period polled_period(const struct run *run, size_t index, nanos poll_period)
{
    const struct period stretch = run->recording->stretches[index];

    return (struct period){stretch.from - 1,
                           nanos_min(stretch.to + poll_period, run->recording->end)};
}

static void add_stretches(struct run *run, nanos poll_period)
{
    const size_t count = run->recording->stretch_count;

    for (size_t i = 0; i < count; i++) {
        const struct period period = polled_period(run, i, poll_period);

        run->length += period.to - period.from;
    }
    run->totals.parts.count = parts_for(run->length);

    const nanos part = run->length / nanos_max((nanos)run->totals.parts.count, 1);
    run->piece = part / (part / LONGEST_PIECE + 1) + 1;
    for (size_t i = 0; i < count; i++) {
        const struct period period = polled_period(run, i, poll_period);

        for (nanos from = period.from, to; from < period.to; from = to) {
            to = nanos_min(from + run->piece - run->counted % run->piece, period.to);
            add_piece(run, (struct period){from, to});
        }
    }
}

/* The last frame, with the latencies, hops, findings and events of the whole. */
static const struct frame *overall_frame(struct run *run)
{
    const struct frame *all = finding_log_frame(&run->log);
    struct frame *borrowing = frame_borrow(run->last);

    borrowing->findings = all->findings;
    borrowing->events = all->events;
    borrowing->slowest = all->slowest;
    summary_replace_latencies(borrowing, &run->totals.summary, &run->hops, run->model);

    struct frame *frame = frame_clone(borrowing);
    frame_release(borrowing);
    findings_rank(frame);
    return frame;
}

static struct capture *capture_pieces(const struct monitor_config *config, struct run *run)
{
    struct monitor_config sparse = *config;

    sparse.sources.frame_period = FRAME_PERIOD;
    run->replay = replay_open(&sparse, run->recording);
    run->model = monitor_model(replay_monitor(run->replay));
    finding_log_init(&run->log);
    capture_summary_begin(&run->totals.summary, true, NULL);
    add_stretches(run, config->sources.poll_period);
    play_until(run, NEVER);
    capture_summary_finish(&run->totals.summary);

    const struct capture_request request = {
        .context = &(struct capture_context){.recorded = true},
        .model = run->model,
        .period = {run->recording->start - 1, run->recording->end},
        .requested_seconds = to_seconds(run->length),
        .requested_rate_hz = round(1 / to_seconds(config->sources.poll_period)),
        .summary = overall_frame(run),
        .last = run->last,
        .totals = &run->totals,
    };
    struct capture *capture = capture_take(&request);

    frame_release(request.summary);
    frame_release(run->last);
    finding_log_free(&run->log);
    replay_close(run->replay);
    return capture;
}

struct capture *replay_whole(const struct monitor_config *config, const struct recording *recording,
                             progress_report *progress, const char *title)
{
    const bool fits = recording->end - recording->start < SERIES_AGE_LIMIT;

    if (recording->stretch_count == 0 || (recording->stretch_count == 1 && fits))
        return replay_capture(config, recording, NEVER, &(struct capture_context){0});
    return capture_pieces(config, &(struct run){recording, .progress = progress, .title = title});
}
