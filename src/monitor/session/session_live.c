/* The running system as a session, with its recent past, a trace, and the flight recorder. */
#include "base/heap.h"
#include "monitor/recorder/flight_recorder.h"
#include "monitor/session/session_kind.h"
#include "output/frame/frame_copy.h"
#include "output/trace/trace_recorder.h"

#define TRIM_PERIOD (20 * SECOND)

enum {
    HISTORY_BYTE_LIMIT = 128 << 20,
    HISTORY_BUSIEST = 128, /* unwatched processes in a past frame */
};

struct live {
    struct session session;
    struct monitor *monitor;
    const struct frame *newest; /* whole; the history's frames are thinned */
    struct command_shelf commands;
    struct flight_recorder *flight;
    nanos trimmed;

    struct trace_recorder *trace;
    char *trace_path;
    nanos traced_until;
};

struct trace_closing {
    struct job job;
    struct saver *saver;
    struct trace_recorder *trace;
    char *path;
    bool written;
    struct error error;
};

static const struct session_ops live_ops;

static struct live *as_live(struct session *session)
{
    return session->ops == &live_ops ? (struct live *)session : NULL;
}

static void close_trace(struct job *job)
{
    struct trace_closing *closing = (struct trace_closing *)job;

    closing->written = trace_recorder_close(closing->trace, &closing->error);
}

static void announce_trace(struct job *job)
{
    const struct trace_closing *closing = (const struct trace_closing *)job;

    saver_announce(closing->saver, closing->written ? closing->path : NULL, &closing->error);
}

static void release_closing(struct job *job)
{
    free(((struct trace_closing *)job)->path);
    free(job);
}

static void trace_new_samples(struct live *live)
{
    const struct model *model = monitor_model(live->monitor);

    trace_recorder_add_samples(live->trace, model, (struct period){live->traced_until, model->now});
    live->traced_until = model->now;
}

static void stop_trace(struct live *live)
{
    struct trace_closing *closing = xmalloc(sizeof *closing);

    trace_new_samples(live);
    *closing = (struct trace_closing){
        .job = {close_trace, announce_trace, release_closing},
        .saver = &live->session.saver,
        .trace = live->trace,
        .path = live->trace_path,
    };
    worker_submit(live->session.saver.worker, &closing->job);
    live->trace = NULL;
    live->session.state.trace_path = live->trace_path = NULL;
}

static void start_trace(struct live *live)
{
    const struct model *model = monitor_model(live->monitor);
    struct error error;
    char stem[64];

    saver_name_stem(stem, sizeof stem, model_wall_time(model, model->now));
    char *path = saver_unused_path(live->session.config->dir, stem, TRACE_EXTENSION);
    live->trace = trace_recorder_open(path, model->now, &error);
    if (!live->trace) {
        saver_notify(&live->session.saver, true, "%s", error.text);
        free(path);
        return;
    }
    live->traced_until = model->now;
    live->session.state.trace_path = live->trace_path = path;
}

static void trace_frame(struct live *live, const struct frame *frame)
{
    struct error ignored; /* closing reports it again */

    trace_new_samples(live);
    trace_recorder_add_frame(live->trace, frame);
    if (!trace_recorder_check(live->trace, &ignored))
        stop_trace(live);
}

/* A capture or a source that ends leaves holes in the heap, which would stay resident for good. */
static void give_back_memory(struct live *live, nanos now)
{
    if (now - live->trimmed < TRIM_PERIOD)
        return;
    heap_give_back();
    live->trimmed = now;
}

static void accept_frame(struct live *live, const struct frame *frame)
{
    struct session *session = &live->session;
    const struct model *model = monitor_model(live->monitor);
    const struct kind_set news =
        session_append(session, model->now - model->started, frame,
                       frame_clone_thinned(frame, HISTORY_BUSIEST, &live->commands));

    frame_release(live->newest);
    live->newest = frame;
    session_trim(session, session->config->history, HISTORY_BYTE_LIMIT);
    if (live->trace)
        trace_frame(live, frame);
    if (live->flight)
        flight_recorder_notice(live->flight, frame, news);
    give_back_memory(live, model->now);
}

static void wait_live(struct session *session, struct waitset *set)
{
    monitor_wait(as_live(session)->monitor, set);
}

static bool wake_live(struct session *session, const struct waitset *set)
{
    struct live *live = as_live(session);
    struct model *model = monitor_model(live->monitor);

    model->attention.is_recorded = live->trace || live->flight;

    const struct frame *frame = monitor_wake(live->monitor, set);
    const struct poll_record *poll = ring_newest(&model->polls);

    if (live->trace && poll && poll->time == model->now)
        session_note_work(session, "poll", model->now,
                          clock_now(session->config->monitor.sources.clock));
    if (frame)
        accept_frame(live, frame);
    return frame != NULL;
}

static const struct frame *load_live(struct session *session, size_t index)
{
    return index + 1 == session->state.end ? frame_hold(as_live(session)->newest) : NULL;
}

/* A capture holds every row, so a frame in which some lag is taken again. */
static void save_live(struct session *session, const struct frame *frame)
{
    struct live *live = as_live(session);
    struct model *model = monitor_model(live->monitor);

    if (frame == live->newest && model->processes_lag) {
        model->attention.is_recorded = true;
        session_hurry(session);
        frame = live->newest;
    }
    session_submit(session, monitor_capture(live->monitor, frame, &session->config->capture),
                   frame->time);
}

static void finish_live(struct session *session)
{
    struct live *live = as_live(session);

    if (live->trace)
        stop_trace(live);
    if (live->flight && live->newest)
        flight_recorder_flush(live->flight, live->newest);
}

static void close_live(struct session *session)
{
    struct live *live = as_live(session);

    free(live->flight);
    command_shelf_free(&live->commands);
    frame_release(live->newest);
    monitor_close(live->monitor);
}

static const struct session_ops live_ops = {
    .wait = wait_live,
    .wake = wake_live,
    .load = load_live,
    .save = save_live,
    .finish = finish_live,
    .close = close_live,
};

struct session *session_open_live(const struct session_config *config, struct error *error)
{
    const bool records = config->flight.finding_kinds || config->flight.event_kinds;

    if (records && !flight_recorder_check(config->dir, error))
        return NULL;
    heap_prepare_to_last();

    struct monitor *monitor = monitor_open(&config->monitor, error);
    if (!monitor)
        return NULL;

    struct live *live = xcalloc(1, sizeof *live);
    session_init(&live->session, &live_ops, config, NULL);
    live->session.state.growing = live->session.state.follows = true;
    live->monitor = monitor;
    if (records)
        live->flight = flight_recorder_create(&live->session, monitor);
    return &live->session;
}

void session_toggle_trace(struct session *session)
{
    struct live *live = as_live(session);

    if (!live)
        saver_notify(&session->saver, true, "cannot record a trace: this is not a live system");
    else if (live->trace)
        stop_trace(live);
    else
        start_trace(live);
}

struct attention *session_attention(struct session *session)
{
    struct live *live = as_live(session);

    return live ? &monitor_model(live->monitor)->attention : NULL;
}

struct watchlist *session_watchlist(struct session *session)
{
    struct live *live = as_live(session);

    return live ? &monitor_model(live->monitor)->watchlist : NULL;
}

void session_hurry(struct session *session)
{
    struct live *live = as_live(session);

    if (live)
        accept_frame(live, monitor_frame(live->monitor));
}

void session_note_work(struct session *session, const char *name, nanos start, nanos end)
{
    const struct live *live = as_live(session);

    if (live && live->trace)
        trace_recorder_add_work(live->trace, name, start, end);
}
