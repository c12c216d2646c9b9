/* Keeps a trace filled from a running program's profiler port, and reconnects when that ends. */
#pragma once

#include "base/error.h"
#include "base/waitset.h"
#include "model/trace/trace.h"

enum profiler_state {
    PROFILER_AWAY,       /* it is being tried, or will be */
    PROFILER_UNANSWERED, /* the port is open, and silent so far */
    PROFILER_CONNECTED,
    PROFILER_STOPPED,
};

struct profiler_status {
    enum profiler_state state;
    unsigned connections; /* each starts the trace afresh */
    bool is_refused;      /* the last try failed in a way that another will not mend */
    bool is_owed_names;
    nanos drained;        /* when there was last nothing more to read */
    struct error trouble; /* why there is no connection; empty before the first try has ended */
    struct error ending;  /* why the last connection ended */
};

/* Whether it starts as the address of a profiler does: puffin:// or tracy://. */
bool profiler_is_address(const char *text);
/* For text that profiler_is_address has accepted. */
bool profiler_check_address(const char *address, struct error *error);

/* Borrows the trace, and keeps between `spans` and twice that in it. NULL for a bad address. */
struct profiler *profiler_open(const char *address, struct trace *trace, size_t spans,
                               struct error *error);
void profiler_close(struct profiler *profiler);

void profiler_wait(const struct profiler *profiler, struct waitset *set);
/* Does a slice of the work. It leaves the trace unsettled. */
void profiler_wake(struct profiler *profiler, nanos now);
/* Hangs up for good. */
void profiler_stop(struct profiler *profiler, nanos now);

const struct profiler_status *profiler_status(const struct profiler *profiler);
/* Words the failure, for one that never connected. */
void profiler_blame(const struct profiler *profiler, const char *address, struct error *error);
/* Adds to a fresh copy of the trace how the connection stands, and the zones that are open. */
void profiler_round_off(const struct profiler *profiler, struct trace *copy, nanos now);
