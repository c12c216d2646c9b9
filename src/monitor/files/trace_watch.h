/*
 * Keeps the figures of a trace up to date while it is read, while it grows, and while a profiler
 * sends it, in slices.
 */
#pragma once

#include "base/waitset.h"
#include "monitor/recorder/saver.h"
#include "output/trace/scope_report.h"
#include "source/trace/profiler/profiler.h"

enum {
    FOLLOWED_SPAN_LIMIT = 200 * 1000, /* a trace that is followed keeps the newest */
    PROFILED_SPAN_LIMIT = 300 * 1000, /* one from a profiler, between this and twice as many */
};

struct trace_watch_config {
    enum scope_grouping grouping;
    bool for_screen;     /* spans are labelled with their scopes, and keep their arguments */
    bool follow;         /* as a profiler always is */
    nanos delay, window; /* when following: between updates, and of the recent figures */
    nanos duration;      /* for which a profiler is listened to, from its first connection; or 0 */
    const char *dir;     /* where to save; may be NULL for a file */
};

struct trace_watch {
    struct trace_watch_config config;
    char *path;
    struct trace trace;
    struct scope_report report;       /* its sort and filter are the caller's */
    struct scopes recent;             /* those of the chosen frame, or else of the window */
    const struct trace_frame *chosen; /* while there is one, the trace stands still */

    bool has_figures; /* the trace is settled, and the report describes it */
    bool caught_up;   /* with the end of the file */
    bool failed;      /* for good */
    struct error error;
    unsigned restarts; /* how often the file has been replaced, or the profiler connected */
    nanos grew;        /* when it last had new events */

    struct trace_reader *reader; /* NULL once there is nothing more to read */
    nanos due;

    /* A profiler fills a trace of its own at any time, and `trace` is a recent copy of that. */
    struct profiler *profiler; /* NULL for a file */
    struct trace intake;
    nanos stop_at;
    struct saver saver;
};

/* `operand` is a file, a folder or a profiler's address. Reads nothing yet. NULL on failure. */
struct trace_watch *trace_watch_open(const char *operand, const struct trace_watch_config *config,
                                     struct error *error);
void trace_watch_close(struct trace_watch *watch);

void trace_watch_wait(const struct trace_watch *watch, struct waitset *set);
/* Does a slice of the work if one is due. Returns whether the trace or its figures changed. */
bool trace_watch_wake(struct trace_watch *watch, nanos now);
/* Measures again. If that fails, the old grouping stays. */
bool trace_watch_regroup(struct trace_watch *watch, enum scope_grouping grouping,
                         struct error *error);
/* One of the trace's frames, or NULL to go on. */
void trace_watch_choose(struct trace_watch *watch, const struct trace_frame *frame);
/* What the recent figures cover. */
struct scope_request trace_watch_recent(const struct trace_watch *watch);
/* Starts to save a profiler's trace, which ends in a notice. False while a save is running. */
bool trace_watch_save(struct trace_watch *watch, nanos wall);
/* Whether a profiler's --duration is over, and its last figures are there. */
bool trace_watch_is_over(const struct trace_watch *watch);
/* From 0 to 1. */
double trace_watch_progress(const struct trace_watch *watch);
