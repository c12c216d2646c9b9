/*
 * Chrome trace events in the strictest form: an array, which alone survives being cut; one event a
 * line; times printed from integers; and a numeric pid and tid on everything.
 */
#pragma once

#include "base/clock.h"
#include "wire/json/json_writer.h"

/* Both above zero. */
struct trace_place {
    int pid, tid;
};

/* All zero is ready. Whoever owns it takes `text` away as it grows. */
struct trace_writer {
    struct strbuf text;
    struct json_writer json; /* inside the open event */
    bool has_events;
};

/* Leaves the event open for more members. `time` must not be negative; `category` may be empty. */
void trace_event_open(struct trace_writer *writer, char phase, const char *name,
                      const char *category, struct trace_place place, nanos time);
/* The same for a whole span. */
void trace_span_open(struct trace_writer *writer, const char *name, const char *category,
                     struct trace_place place, nanos start, nanos end);
void trace_event_close(struct trace_writer *writer);

/* `what` is "process" or "thread". A sort index of 0 is not written. */
void trace_write_name(struct trace_writer *writer, const char *what, struct trace_place place,
                      const char *name, int64_t sort_index);
void trace_write_ending(struct trace_writer *writer);
