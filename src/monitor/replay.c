#include "monitor/replay.h"

#include "monitor/schedule.h"

struct replay {
    struct manual_clock clock;
    struct monitor *monitor;
    const struct recording *recording;
    struct schedule polls, frames;
    nanos last_poll;
};

struct replay *replay_open(const struct monitor_config *config, const struct recording *recording)
{
    struct replay *replay = xmalloc(sizeof *replay);
    struct monitor_config played = *config;
    struct error never;

    *replay = (struct replay){
        .clock = manual_clock_at(recording->start, recording->start + recording->wall_offset),
        .recording = recording,
        .polls = {recording->start, config->sources.poll_period, 0},
        .frames = {recording->start, config->sources.frame_period, 1},
        .last_poll = LONG_AGO,
    };
    if (recording->step > 0)
        replay->polls.period = replay->frames.period;
    played.recording = recording;
    played.sources.clock = &replay->clock.clock;
    played.sources.capturing = false;
    replay->monitor = monitor_open(&played, &never);
    return replay;
}

void replay_close(struct replay *replay)
{
    if (!replay)
        return;
    monitor_close(replay->monitor);
    free(replay);
}

struct monitor *replay_monitor(struct replay *replay)
{
    return replay->monitor;
}

void replay_skip(struct replay *replay, nanos time)
{
    const nanos latest = replay->recording->end - 1;

    time = nanos_min(time, latest);
    if (replay->recording->step > 0 && time > schedule_due(&replay->frames)) {
        schedule_take(&replay->polls, time);
        schedule_take(&replay->frames, time);
    }
}

static void poll_at(struct replay *replay, nanos time)
{
    replay->clock.now = replay->last_poll = time;
    monitor_poll(replay->monitor);
}

static void poll_until(struct replay *replay, nanos time)
{
    for (; schedule_due(&replay->polls) <= time; replay->polls.next++)
        poll_at(replay, schedule_due(&replay->polls));
}

bool replay_pass(struct replay *replay, nanos end)
{
    const nanos due = schedule_due(&replay->frames);

    if (due + replay->frames.period >= nanos_min(end, replay->recording->end))
        return false;
    poll_until(replay, due);
    schedule_take(&replay->frames, due);
    return true;
}

const struct frame *replay_next(struct replay *replay, nanos end)
{
    const nanos stop = nanos_min(end, replay->recording->end);
    const nanos due = schedule_due(&replay->frames);
    /* A sliver at the end joins the frame before it, instead of making one of its own. */
    const nanos time = due + replay->frames.period / 20 < stop ? due : stop;

    if (replay->last_poll >= stop)
        return NULL;
    poll_until(replay, time);
    if (replay->last_poll < time)
        poll_at(replay, time);
    if (time >= due)
        schedule_take(&replay->frames, time);
    return monitor_frame(replay->monitor);
}

struct capture *replay_capture(const struct monitor_config *config,
                               const struct recording *recording, nanos end,
                               const struct capture_context *context)
{
    struct replay *replay = replay_open(config, recording);
    struct capture_context recorded = *context;
    const struct frame *last = NULL;

    end = nanos_max(end, recording->start);
    replay_skip(replay, nanos_min(end, recording->end) - SERIES_AGE_LIMIT);
    for (const struct frame *frame; (frame = replay_next(replay, end)); last = frame)
        frame_release(last);
    recorded.recorded = true;

    struct capture *capture = monitor_capture(replay->monitor, last, &recorded);
    frame_release(last);
    replay_close(replay);
    return capture;
}
