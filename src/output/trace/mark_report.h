/* The counters and the instants of a trace, which Tracy calls plots and messages. */
#pragma once

#include "base/strbuf.h"
#include "model/trace/trace.h"

/* Two tables of safe text: each series, and the newest messages. Times count from `origin`. */
void marks_write_text(const struct trace *trace, nanos origin, struct strbuf *out);
