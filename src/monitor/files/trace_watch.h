/* Keeps the figures of a trace up to date while it is read, and while it grows, in slices. */
#pragma once

#include "base/waitset.h"
#include "output/trace/scope_report.h"

enum {
    FOLLOWED_SPAN_LIMIT = 200 * 1000 /* a trace that is followed keeps the newest */
};

struct trace_watch_config {
    enum scope_grouping grouping;
    bool for_screen; /* spans are labelled with their scopes, and keep their arguments */
    bool follow;
    nanos delay, window; /* when following: between updates, and of the recent figures */
};

struct trace_watch {
    struct trace_watch_config config;
    char *path;
    struct trace trace;
    struct scope_report report; /* its sort and filter are the caller's */
    struct scopes recent;

    bool has_figures; /* the trace is settled, and the report describes it */
    bool caught_up;   /* with the end of the file */
    bool failed;      /* for good */
    struct error error;
    unsigned restarts; /* how often the file has been replaced */
    nanos grew;        /* when it last had new events */

    struct trace_reader *reader; /* NULL once there is nothing more to read */
    nanos due;
};

/* `operand` is a file or a folder. Reads nothing yet. NULL on failure. */
struct trace_watch *trace_watch_open(const char *operand, const struct trace_watch_config *config,
                                     struct error *error);
void trace_watch_close(struct trace_watch *watch);

void trace_watch_wait(const struct trace_watch *watch, struct waitset *set);
/* Does a slice of the work if one is due. Returns whether the trace or its figures changed. */
bool trace_watch_wake(struct trace_watch *watch, nanos now);
/* Measures again. If that fails, the old grouping stays. */
bool trace_watch_regroup(struct trace_watch *watch, enum scope_grouping grouping,
                         struct error *error);
/* From 0 to 1. */
double trace_watch_progress(const struct trace_watch *watch);
