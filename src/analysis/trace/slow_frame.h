/* Which scopes made one frame of a trace slower than the usual frame. */
#pragma once

#include "model/trace/trace.h"

enum {
    SUSPECT_LIMIT = 10,
    SUSPECT_TEXT_SIZE = 128,
};

enum suspect_role {
    SUSPECT_WORK,
    SUSPECT_WAIT,      /* for work on another thread */
    SUSPECT_BYSTANDER, /* it went on at its usual pace, and so grew with the frame */
};

/* A scope that took more of the frame than it usually does. Self times, in nanoseconds. */
struct suspect {
    char name[SUSPECT_TEXT_SIZE];
    char thread[SUSPECT_TEXT_SIZE]; /* on which it took longest */
    size_t threads;
    enum suspect_role role;
    double time, usual_time;
    double calls, usual_calls;
};

/* It borrows nothing. */
struct slow_frame {
    struct trace_frame frame;
    nanos usual;
    size_t compared; /* how many usual frames; with none there are no suspects */
    struct suspect suspects[SUSPECT_LIMIT]; /* by role, then the greatest growth first */
    size_t suspect_count;
    double explained; /* the growth of all the scopes that work */
};

struct frame_figures {
    size_t count, slow;
    nanos usual;
    double p95, longest;
};

/* These are for a settled trace. */

struct frame_figures frames_measure(const struct trace *trace);
/* The slowest frame of those whose spans are still held; NULL if there is none. */
const struct trace_frame *frames_slowest(const struct trace *trace);
void slow_frame_explain(const struct trace *trace, const struct trace_frame *frame,
                        struct slow_frame *result);

static inline double suspect_growth(const struct suspect *suspect)
{
    return suspect->time - suspect->usual_time;
}
