#include "monitor/session/session_kind.h"

#include "output/frame/frame_copy.h"

enum {
    ENTRY_LIMIT = 1 << 24 /* half a year of frames a second apart */
};

void session_init(struct session *session, const struct session_ops *ops,
                  const struct session_config *config, const char *title)
{
    *session = (struct session){
        .ops = ops,
        .config = config,
        .state = {.title = title ? xstrdup(title) : NULL, .progress = NAN},
        .entries = RING_OF(struct session_entry, ENTRY_LIMIT),
    };
    finding_log_init(&session->log);
    saver_init(&session->saver, config->dir);
}

const struct session_entry *session_entry(const struct session *session, size_t index)
{
    return ring_at(&session->entries, index - session->state.first);
}

static void drop_oldest(struct session *session)
{
    const struct frame *frame = session_entry(session, session->state.first)->frame;

    if (frame)
        session->state.history_bytes -= frame_bytes(frame);
    frame_release(frame);
    ring_drop_oldest(&session->entries, 1);
    session->state.first++;
}

struct kind_set session_append(struct session *session, nanos offset, const struct frame *frame,
                               const struct frame *kept)
{
    const struct kind_set news = finding_log_add(&session->log, frame);

    if (session->state.end == 0)
        session->state.began = frame->time - offset;
    if (session->entries.count == ENTRY_LIMIT)
        drop_oldest(session);
    *(struct session_entry *)ring_push(&session->entries) = (struct session_entry){
        .moment = {offset, frame->findings.count > 0, news.findings != 0, news.events != 0},
        .frame = kept,
    };
    session->state.end++;
    if (kept)
        session->state.history_bytes += frame_bytes(kept);
    return news;
}

void session_trim(struct session *session, nanos span, size_t bytes)
{
    const struct session_state *state = &session->state;

    while (state->end - state->first > 1) {
        const nanos newest = session_moment(session, state->end - 1).offset;

        /* The oldest frame goes only if the next one still reaches back far enough. */
        if (newest - session_moment(session, state->first + 1).offset < span &&
            state->history_bytes <= bytes)
            break;
        drop_oldest(session);
    }
}

void session_finish(struct session *session)
{
    if (session->ops->finish)
        session->ops->finish(session);
    worker_drain(session->saver.worker);
}

void session_close(struct session *session)
{
    if (!session)
        return;
    session_finish(session);
    if (session->ops->close)
        session->ops->close(session);
    while (session->entries.count > 0)
        drop_oldest(session);
    ring_free(&session->entries);
    finding_log_free(&session->log);
    saver_free(&session->saver);
    free((char *)session->state.title);
    free(session);
}

void session_wait(struct session *session, struct waitset *set)
{
    worker_wait(session->saver.worker, set);
    if (session->ops->wait)
        session->ops->wait(session, set);
}

bool session_wake(struct session *session, const struct waitset *set)
{
    const uint32_t notices = session->saver.notices.count;

    worker_collect(session->saver.worker);

    const bool changed = session->ops->wake && session->ops->wake(session, set);
    return changed || session->saver.notices.count != notices;
}

struct session_state session_state(const struct session *session)
{
    return session->state;
}

const struct frame *session_frame(struct session *session, size_t index)
{
    if (index < session->state.first || index >= session->state.end)
        return NULL;

    const struct frame *loaded = session->ops->load ? session->ops->load(session, index) : NULL;
    return loaded ? loaded : frame_hold(session_entry(session, index)->frame);
}

struct moment session_moment(const struct session *session, size_t index)
{
    if (index < session->state.first || index >= session->state.end)
        return (struct moment){0};
    return session_entry(session, index)->moment;
}

size_t session_index_at(const struct session *session, nanos offset)
{
    const size_t after = ring_first_after(&session->entries, offset);

    return session->state.first + (after > 0 ? after - 1 : 0);
}

nanos session_offset_of(const struct session *session, struct time_spec time)
{
    const struct session_state *state = &session->state;
    const struct recording *recording = session->recording;
    const bool has_end = state->end > 0 && (!state->growing || state->follows);

    if (recording)
        return time_spec_offset(time, recording->start + recording->wall_offset,
                                recording->end - recording->start);
    return time_spec_offset(time, state->began,
                            has_end ? session_moment(session, state->end - 1).offset : NEVER);
}

nanos session_landmark(const struct session *session)
{
    return session->config->landmark.is_given
               ? session_offset_of(session, session->config->landmark)
               : -1;
}

const struct frame *session_finding_log(struct session *session)
{
    return finding_log_frame(&session->log);
}

void session_submit(struct session *session, struct capture *capture, nanos wall)
{
    struct save_job *job = xmalloc(sizeof *job);

    save_job_init(job, &session->saver, wall);
    job->capture = capture;
    worker_submit(session->saver.worker, &job->job);
}

static void save_frame_alone(struct session *session, const struct frame *frame)
{
    struct capture_context context = session->config->capture;
    const nanos moment = from_seconds(frame->monotonic);

    context.recorded = true;
    const struct capture_request request = {
        .context = &context,
        .period = {moment - from_seconds(frame->window_seconds), moment},
        .requested_seconds = frame->window_seconds,
        .requested_rate_hz = NAN,
        .summary = frame,
        .last = frame,
    };
    session_submit(session, capture_take(&request), frame->time);
}

void session_save_capture(struct session *session, size_t index)
{
    if (saver_is_full(&session->saver))
        return;

    const struct frame *frame = session_frame(session, index);
    if (!frame)
        saver_notify(&session->saver, true, "cannot save: there is no frame to save");
    else if (session->ops->save)
        session->ops->save(session, frame);
    else
        save_frame_alone(session, frame);
    frame_release(frame);
}

bool session_take_notice(struct session *session, struct notice *notice)
{
    struct ring *notices = &session->saver.notices;

    if (notices->count == 0)
        return false;
    *notice = *(const struct notice *)ring_at(notices, 0);
    ring_drop_oldest(notices, 1);
    return true;
}

struct frame *session_admit(const struct session_config *config, struct frame *frame)
{
    if (frame && config->monitor.anonymous)
        frame_anonymize(frame);
    return config->monitor.redacted ? frame_redact(frame) : frame;
}
