#include "monitor/files/trace_watch.h"

#include "source/trace/detect.h"
#include "source/trace/reader.h"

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

struct trace_watch *trace_watch_open(const char *operand, const struct trace_watch_config *config,
                                     struct error *error)
{
    char *path = trace_locate(operand, config->grouping == SCOPES_BY_PATH, error);

    if (!path)
        return NULL;

    struct trace_watch *watch = xmalloc(sizeof *watch);
    *watch = (struct trace_watch){*config, path, .due = LONG_AGO};
    if (start_reading(watch, error))
        return watch;
    trace_watch_close(watch);
    return NULL;
}

void trace_watch_close(struct trace_watch *watch)
{
    stop_reading(watch);
    scopes_free(&watch->report.scopes);
    scopes_free(&watch->recent);
    trace_free(&watch->trace);
    free(watch->path);
    free(watch);
}

void trace_watch_wait(const struct trace_watch *watch, struct waitset *set)
{
    if (watch->reader)
        waitset_wake_by(set, watch->due);
}

bool trace_watch_regroup(struct trace_watch *watch, enum scope_grouping grouping,
                         struct error *error)
{
    const struct scope_request all = {grouping, .labelled = watch->config.for_screen};
    const struct scope_request recent = {grouping, watch->config.window};
    struct scopes scopes;

    if (!scopes_measure(&watch->trace, all, &scopes, error)) {
        scopes_free(&scopes);
        return failed_within(error, "cannot measure %s", watch->path);
    }
    scopes_free(&watch->report.scopes);
    watch->report.scopes = scopes;
    watch->config.grouping = grouping;
    if (!watch->config.follow)
        return true;
    scopes_free(&watch->recent);
    watch->report.recent = &watch->recent;
    watch->report.window = watch->config.window;
    return scopes_measure(&watch->trace, recent, &watch->recent, error);
}

static bool update_figures(struct trace_watch *watch)
{
    const bool follow = watch->config.follow;

    trace_keep_newest(&watch->trace, follow ? FOLLOWED_SPAN_LIMIT : SIZE_MAX);
    watch->report.summary =
        (follow ? trace_summarise_growing : trace_summarise)(&watch->trace, watch->path);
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

bool trace_watch_wake(struct trace_watch *watch, nanos now)
{
    const uint64_t events = watch->trace.events;
    bool changed;

    if (!watch->reader || now < watch->due)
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
