/* From the items of a Tracy client to spans, frames and marks. */
#pragma once

#include "source/trace/profiler/tracy_names.h"

enum {
    TRACY_OPEN_ZONE_LIMIT = 1000 * 1000, /* on all threads together */
    TRACY_OPEN_TEXT_LIMIT = 64 << 20,    /* bytes that they hold */
    TRACY_ZONE_TEXT_LIMIT = 1024,        /* bytes kept of what is attached to one zone */
};

struct tracy_trace {
    struct trace *trace;
    struct trace_process *process;
    struct tracy_names names;
    bool on_demand;
    bool has_ended, has_crashed;
    nanos newest_begin;

    struct map lanes;    /* threads and fibers, by their struct tracy_name */
    struct lane *thread; /* of the last item */
    size_t open_zones, open_text;

    struct map frame_sets; /* by the address of their name */
    const struct frame_set *main_set;
    uint64_t earlier_frames;
    struct strbuf scratch;
};

/* Borrows the trace, and `queries`, to which it adds what is to be sent. */
void tracy_trace_init(struct tracy_trace *reader, const struct tracy_welcome *welcome,
                      struct trace *trace, struct strbuf *queries);
void tracy_trace_free(struct tracy_trace *reader);

/* A tracy_listener for a struct tracy_trace. */
void tracy_trace_take(void *context, const struct tracy_item *item);
/* `trace` is the reader's own, or a fresh copy of it. */
void tracy_trace_add_open_zones(const struct tracy_trace *reader, struct trace *trace);
