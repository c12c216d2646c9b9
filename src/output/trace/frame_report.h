/* The frames of a trace, and why one was slow, for people and for programs. */
#pragma once

#include "analysis/trace/slow_frame.h"
#include "wire/json/json_writer.h"

/* These add text that is not yet safe, without a newline. */

/* "usual 16.7 ms, slowest 61 ms, 2 of 120 slow" */
void frame_figures_describe(const struct frame_figures *figures, struct strbuf *out);
/* "Frame 7 took 61 ms, 44.3 ms more than the usual 16.7 ms." and the cause. */
void slow_frame_describe(const struct slow_frame *slow, struct strbuf *out);
/* "decode on worker: 45 ms in 1 call; usually 4 ms in 1" */
void suspect_describe(const struct suspect *suspect, struct strbuf *out);

/* Writes the member `frames`. `slowest` may be NULL. */
void frames_write_json(const struct frame_figures *figures, const struct slow_frame *slowest,
                       struct json_writer *writer);
