/* A recording as a session: it is run through the monitor once, and its frames are kept. */
#include "monitor/replay.h"
#include "monitor/session/session_kind.h"

#define KEPT_BYTE_LIMIT ((size_t)1 << 30)

struct replay_session {
    struct session session;
    struct monitor_config config;
    struct recording *recording;
    struct replay *replay; /* NULL once it has run to the end */
};

struct replay_save {
    struct save_job save;
    const struct replay_session *owner;
    nanos end;
};

static void wait_replay(struct session *session, struct waitset *set)
{
    if (session->state.growing)
        waitset_wake_by(set, LONG_AGO);
}

static bool add_next_frame(struct replay_session *owner)
{
    const struct recording *recording = owner->recording;
    const nanos landmark = owner->session.config->landmark;
    const struct frame *frame =
        landmark < 0 ? NULL : replay_next(owner->replay, recording->start + landmark);

    if (!frame)
        frame = replay_next(owner->replay, NEVER);
    if (!frame)
        return false;

    const nanos offset = monitor_model(replay_monitor(owner->replay))->now - recording->start;
    session_append(&owner->session, offset, frame, frame);
    owner->session.state.progress =
        (double)offset / (double)(recording->end - recording->start + 1);
    return true;
}

static bool wake_replay(struct session *session, const struct waitset *set)
{
    struct replay_session *owner = (struct replay_session *)session;
    const nanos until = clock_now(&system_clock) + SESSION_SLICE;

    (void)set;
    if (!session->state.growing)
        return false;
    session_trim(session, session->config->sequential ? 0 : NEVER, KEPT_BYTE_LIMIT);
    do
        session->state.growing = add_next_frame(owner);
    while (session->state.growing && clock_now(&system_clock) < until);

    if (!session->state.growing) {
        replay_close(owner->replay);
        owner->replay = NULL;
        session->state.progress = 1;
    }
    return true;
}

static struct capture *take_by_replaying(struct save_job *job)
{
    const struct replay_save *save = (const struct replay_save *)job;
    const struct replay_session *owner = save->owner;

    return replay_capture(&owner->config, owner->recording, save->end,
                          &owner->session.config->capture);
}

static void save_replay(struct session *session, const struct frame *frame)
{
    struct replay_save *save = xmalloc(sizeof *save);

    save_job_init(&save->save, &session->saver, frame->time);
    save->save.take = take_by_replaying;
    save->owner = (const struct replay_session *)session;
    save->end = frame->time - save->owner->recording->wall_offset;
    worker_submit(session->saver.worker, &save->save.job);
}

static void close_replay(struct session *session)
{
    struct replay_session *owner = (struct replay_session *)session;

    replay_close(owner->replay);
    owner->recording->close(owner->recording);
}

struct session *session_open_replay(const struct session_config *config, const char *title,
                                    struct recording *recording)
{
    static const struct session_ops ops = {
        .wait = wait_replay, .wake = wake_replay, .save = save_replay, .close = close_replay};
    struct replay_session *owner = xcalloc(1, sizeof *owner);

    session_init(&owner->session, &ops, config, title);
    owner->session.state.growing = true;
    owner->session.state.progress = 0;
    owner->session.state.opens_at_end = recording->opens_at_end;
    owner->config = config->monitor;
    if (recording->step > 0 && !config->sequential)
        owner->config.sources.frame_period = recording->step;
    owner->session.recording = owner->recording = recording;
    owner->replay = replay_open(&owner->config, recording);
    if (config->sequential && config->landmark > 0)
        replay_skip(owner->replay, recording->start + config->landmark - 1);
    return &owner->session;
}
