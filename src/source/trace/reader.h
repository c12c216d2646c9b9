/* Reads a trace of any format, a piece at a time, from a file that may still be growing. */
#pragma once

#include "base/error.h"
#include "model/trace/trace.h"

enum trace_step {
    TRACE_STEP_MORE,
    TRACE_STEP_END, /* for now */
    TRACE_STEP_FAILED,
};

/* "-" is standard input. `following` is for a file that may grow. NULL on failure. */
struct trace_reader *trace_reader_open(const char *path, struct trace *trace, bool following,
                                       struct error *error);
void trace_reader_close(struct trace_reader *reader);

/* Adds the next few hundred kilobytes of events to the trace, without settling it. */
enum trace_step trace_reader_step(struct trace_reader *reader, struct error *error);
/* At the end: notes how the file ended, and fails if it was no trace after all. */
bool trace_reader_finish(struct trace_reader *reader, struct error *error);

/* From 0 to 1; NaN for a pipe. */
double trace_reader_progress(const struct trace_reader *reader);
/* Whether its path now names another file, or this one has been emptied and written afresh. */
bool trace_reader_is_stale(const struct trace_reader *reader);

/* Opens, reads to the end, and settles. `on_step` may be NULL. */
bool trace_read(const char *path, struct trace *trace,
                void (*on_step)(const struct trace *trace, double progress, void *context),
                void *context, struct error *error);
