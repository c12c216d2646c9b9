/* Writes what pipetop watches as a Chrome trace. Writing is left to a worker, so nothing blocks. */
#pragma once

#include "base/error.h"
#include "model/model.h"

/* Never replaces a file; gzips if the name ends in .gz. Times in the trace count from `origin`. */
struct trace_recorder *trace_recorder_open(const char *path, nanos origin, struct error *error);

/* The samples that the model received in the period. Successive periods must not overlap. */
void trace_recorder_add_samples(struct trace_recorder *recorder, const struct model *model,
                                struct period period);
/* Counters, findings and events. Also sends what has gathered on its way to the disk. */
void trace_recorder_add_frame(struct trace_recorder *recorder, const struct frame *frame);
/* One of pipetop's own spans, such as "poll" or "draw". */
void trace_recorder_add_work(struct trace_recorder *recorder, const char *name, nanos start,
                             nanos end);

/* False once a write has failed. */
bool trace_recorder_check(struct trace_recorder *recorder, struct error *error);
/* Ends the file, waits until it is written, and frees the recorder. Any one thread may call it. */
bool trace_recorder_close(struct trace_recorder *recorder, struct error *error);
