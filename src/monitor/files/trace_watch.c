#include "monitor/files/trace_watch.h"

#include "source/trace/detect.h"
#include "source/trace/reader.h"

#define FIRST_PICTURE_AFTER (200 * MILLISECOND) /* a profiler has connected */

enum {
    SLICE_STEPS = 96, /* about 12 MB */
    SCREEN_DETAIL_BYTES = 32 << 20,
};

/* Arguments could not be forgotten with their spans, so a followed trace keeps none. */
static bool start_reading(struct trace_watch *watch, struct error *error)
{
    const struct trace_watch_config *config = &watch->config;

    trace_init(&watch->trace, config->for_screen && !config->follow ? SCREEN_DETAIL_BYTES : 0);
    watch->has_figures = false;
    watch->reader = trace_reader_open(watch->path, &watch->trace, config->follow, error);
    return watch->reader;
}

static void stop_reading(struct trace_watch *watch)
{
    trace_reader_close(watch->reader);
    watch->reader = NULL;
}

static bool start_listening(struct trace_watch *watch, struct error *error)
{
    trace_init(&watch->trace, 0);
    trace_init(&watch->intake, watch->config.for_screen ? SCREEN_DETAIL_BYTES : 0);
    watch->profiler = profiler_open(watch->path, &watch->intake, PROFILED_SPAN_LIMIT, error);
    if (!watch->profiler)
        return false;
    saver_init(&watch->saver, watch->config.dir);
    watch->config.follow = true;
    watch->stop_at = NEVER;
    return true;
}

struct trace_watch *trace_watch_open(const char *operand, const struct trace_watch_config *config,
                                     struct error *error)
{
    const bool is_live = profiler_is_address(operand);
    char *path = is_live ? xstrdup(operand)
                         : trace_locate(operand, config->grouping == SCOPES_BY_PATH, error);

    if (!path)
        return NULL;

    struct trace_watch *watch = xmalloc(sizeof *watch);
    *watch = (struct trace_watch){*config, path, .due = LONG_AGO};
    if ((is_live ? start_listening : start_reading)(watch, error))
        return watch;
    trace_watch_close(watch);
    return NULL;
}

void trace_watch_close(struct trace_watch *watch)
{
    stop_reading(watch);
    if (watch->profiler) {
        profiler_close(watch->profiler);
        saver_free(&watch->saver);
    }
    trace_free(&watch->intake);
    scopes_free(&watch->report.scopes);
    scopes_free(&watch->recent);
    trace_free(&watch->trace);
    free(watch->path);
    free(watch);
}

void trace_watch_wait(const struct trace_watch *watch, struct waitset *set)
{
    if (watch->profiler) {
        profiler_wait(watch->profiler, set);
        worker_wait(watch->saver.worker, set);
        waitset_wake_by(set, watch->stop_at);
    }
    if ((watch->reader || watch->profiler) && !watch->chosen)
        waitset_wake_by(set, watch->due);
}

struct scope_request trace_watch_recent(const struct trace_watch *watch)
{
    return (struct scope_request){watch->config.grouping, watch->config.window,
                                  .frame = watch->chosen};
}

static bool measure_recent(struct trace_watch *watch, struct error *error)
{
    const struct trace_summary *summary = &watch->report.summary;

    scopes_free(&watch->recent);
    if (!watch->config.follow && !watch->chosen)
        return true;
    watch->report.recent = &watch->recent;
    watch->report.window = summary->forgotten ? nanos_min(watch->config.window, summary->length)
                                              : watch->config.window;
    return scopes_measure(&watch->trace, trace_watch_recent(watch), &watch->recent, error);
}

/* The paths are those that have been measured already, so this cannot fail. */
void trace_watch_choose(struct trace_watch *watch, const struct trace_frame *frame)
{
    struct error ignored;

    watch->chosen = frame;
    measure_recent(watch, &ignored);
}

bool trace_watch_regroup(struct trace_watch *watch, enum scope_grouping grouping,
                         struct error *error)
{
    const struct scope_request all = {grouping, .labelled = watch->config.for_screen};
    struct scopes scopes;

    if (!scopes_measure(&watch->trace, all, &scopes, error)) {
        scopes_free(&scopes);
        return failed_within(error, "cannot measure %s", watch->path);
    }
    scopes_free(&watch->report.scopes);
    watch->report.scopes = scopes;
    watch->config.grouping = grouping;
    return measure_recent(watch, error);
}

static bool update_figures(struct trace_watch *watch)
{
    const bool follow = watch->config.follow;

    trace_keep_newest(&watch->trace, follow && !watch->profiler ? FOLLOWED_SPAN_LIMIT : SIZE_MAX);
    watch->report.summary =
        (follow ? trace_summarise_growing : trace_summarise)(&watch->trace, watch->path);
    watch->report.summary.is_watched = follow;
    scope_report_take_frames(&watch->report, &watch->trace, !watch->config.for_screen);
    watch->has_figures = trace_watch_regroup(watch, watch->config.grouping, &watch->error);
    return watch->has_figures;
}

static bool restart(struct trace_watch *watch)
{
    stop_reading(watch);
    trace_free(&watch->trace);
    watch->restarts++;
    return start_reading(watch, &watch->error);
}

/* While following, what does not look like a trace yet may still become one. */
static bool read_slice(struct trace_watch *watch, bool *has_read)
{
    enum trace_step step = TRACE_STEP_MORE;

    for (int i = 0; i < SLICE_STEPS && step == TRACE_STEP_MORE; i++) {
        step = trace_reader_step(watch->reader, &watch->error);
        *has_read |= step == TRACE_STEP_MORE;
    }
    watch->caught_up = step == TRACE_STEP_END;
    if (watch->caught_up)
        return trace_reader_finish(watch->reader, &watch->error) || watch->config.follow;
    return step != TRACE_STEP_FAILED;
}

static bool advance(struct trace_watch *watch, bool *changed)
{
    const bool follow = watch->config.follow;

    *changed = !watch->caught_up;
    if (follow && trace_reader_is_stale(watch->reader)) {
        *changed = true;
        if (!restart(watch))
            return false;
    }
    if (!read_slice(watch, changed))
        return false;
    return !*changed || !(follow || watch->caught_up) || update_figures(watch);
}

/* The intake is settled first, or each copy would have to sort all of it again. */
static void take_intake(struct trace_watch *watch, nanos now)
{
    const struct profiler_status *status = profiler_status(watch->profiler);

    if (watch->intake.events != watch->trace.events)
        watch->grew = now;
    else if (status->state != PROFILER_CONNECTED && watch->restarts == status->connections &&
             watch->intake.ending == watch->trace.ending)
        return;
    watch->restarts = status->connections;
    trace_free(&watch->trace);
    trace_settle(&watch->intake);
    trace_copy(&watch->trace, &watch->intake);
    profiler_round_off(watch->profiler, &watch->trace, now);
    watch->failed = !update_figures(watch);
    watch->caught_up = true;
}

/* The duration counts from the first connection, and until there is one from the first try. */
static void keep_to_duration(struct trace_watch *watch, bool starts_now, nanos now)
{
    if (watch->config.duration > 0 && starts_now)
        watch->stop_at = now + watch->config.duration;
    if (now < watch->stop_at)
        return;
    profiler_stop(watch->profiler, now);
    watch->stop_at = NEVER;
    watch->due = now;
}

static bool wake_profiler(struct trace_watch *watch, nanos now)
{
    const struct profiler_status *status = profiler_status(watch->profiler);
    const unsigned connections = status->connections;
    const bool was_connected = status->state == PROFILER_CONNECTED,
               is_first = watch->due == LONG_AGO;

    worker_collect(watch->saver.worker);
    profiler_wake(watch->profiler, now);
    if (status->connections != connections)
        watch->due = now + (watch->config.for_screen ? FIRST_PICTURE_AFTER : watch->config.delay);
    if ((was_connected || status->connections != connections) &&
        status->state != PROFILER_CONNECTED)
        watch->due = now;
    keep_to_duration(watch, is_first || (connections == 0 && status->connections > 0), now);
    if (now < watch->due || watch->chosen)
        return false;
    watch->due = now + (status->connections ? watch->config.delay : FIRST_PICTURE_AFTER);
    if (status->state == PROFILER_STOPPED)
        watch->due = NEVER;
    if (status->connections > 0) {
        take_intake(watch, now);
    } else if (status->state == PROFILER_STOPPED) {
        watch->failed = true;
        profiler_blame(watch->profiler, watch->path, &watch->error);
    }
    return true;
}

bool trace_watch_is_over(const struct trace_watch *watch)
{
    return watch->due == NEVER;
}

bool trace_watch_wake(struct trace_watch *watch, nanos now)
{
    const uint64_t events = watch->trace.events;
    bool changed;

    if (watch->profiler)
        return wake_profiler(watch, now);
    if (!watch->reader || now < watch->due || watch->chosen)
        return false;
    watch->failed = !advance(watch, &changed);
    watch->has_figures &= !watch->failed;
    if (watch->trace.events != events)
        watch->grew = now;
    watch->due = watch->caught_up ? now + watch->config.delay : LONG_AGO;
    if (watch->failed || (watch->caught_up && !watch->config.follow))
        stop_reading(watch);
    return changed || watch->failed;
}

double trace_watch_progress(const struct trace_watch *watch)
{
    return watch->reader ? trace_reader_progress(watch->reader) : 1;
}
