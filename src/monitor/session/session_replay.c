/*
 * A recording as a session: it is run through the monitor once, and its frames are kept. A
 * log too long for that gets fewer frames, further apart; each still has all the findings and
 * events since the one before.
 */
#include "monitor/replay.h"
#include "monitor/session/session_kind.h"
#include "output/frame/frame_copy.h"

#define KEPT_BYTE_LIMIT ((size_t)1 << 30)
/* For frames spread over the whole log, and for extra ones just after a finding has begun. */
#define SPREAD_BYTES (96.0 * (1 << 20))
#define TROUBLE_BYTES (32.0 * (1 << 20))
#define TROUBLE_SPAN (5 * SECOND)
/* Well within what the model remembers of findings and events. */
#define LONGEST_STRIDE (60 * SECOND)

struct replay_session {
    struct session session;
    struct monitor_config config;
    struct recording *recording;
    struct replay *replay;              /* NULL once it has run to the end */
    double spread_bytes, trouble_bytes; /* that its frames have used of each */
    size_t open_findings;
    nanos troubled_until;
    nanos landmark;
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

static const struct model *model_of(const struct replay_session *owner)
{
    return monitor_model(replay_monitor(owner->replay));
}

static double share_played(const struct replay_session *owner)
{
    const struct recording *recording = owner->recording;

    return (double)(model_of(owner)->now - recording->start) /
           (double)(recording->end - recording->start + 1);
}

/* The count of bytes to which the next frame would be charged; NULL if it cannot be afforded. */
static double *account_for_next(struct replay_session *owner)
{
    const struct model *model = model_of(owner);
    const double played = share_played(owner);

    if (model->findings.open.count > owner->open_findings)
        owner->troubled_until = model->now + TROUBLE_SPAN;
    owner->open_findings = model->findings.open.count;
    if (owner->session.config->sequential || owner->recording->step > 0 ||
        owner->spread_bytes <= SPREAD_BYTES * played ||
        model->now - model->last_frame >= LONGEST_STRIDE)
        return &owner->spread_bytes;
    /* Half is held back, or early trouble could leave nothing for the rest. */
    if (model->now < owner->troubled_until &&
        owner->trouble_bytes < TROUBLE_BYTES * (1 + played) / 2)
        return &owner->trouble_bytes;
    return NULL;
}

/* Plays for one frame's time. False after the last. */
static bool play_on(struct replay_session *owner)
{
    const struct recording *recording = owner->recording;
    const nanos offset = owner->landmark;
    const nanos landmark = offset < 0 ? LONG_AGO : recording->start + offset;
    double *account = account_for_next(owner);

    owner->session.state.progress = share_played(owner);
    if (!account && replay_pass(owner->replay, landmark > model_of(owner)->now ? landmark : NEVER))
        return true;

    const struct frame *frame = offset < 0 ? NULL : replay_next(owner->replay, landmark);
    if (!frame)
        frame = replay_next(owner->replay, NEVER);
    if (!frame)
        return false;
    *(account ? account : &owner->spread_bytes) += (double)frame_bytes(frame);
    session_append(&owner->session, model_of(owner)->now - recording->start, frame, frame);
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
        session->state.growing = play_on(owner);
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
    owner->session.state.has_skipped = recording->skipped > 0;
    owner->config = config->monitor;
    if (recording->step > 0 && !config->sequential)
        owner->config.sources.frame_period = recording->step;
    owner->session.recording = owner->recording = recording;
    owner->replay = replay_open(&owner->config, recording);
    owner->landmark = session_landmark(&owner->session);
    if (config->sequential && owner->landmark > 0)
        replay_skip(owner->replay, recording->start + owner->landmark - 1);
    return &owner->session;
}
