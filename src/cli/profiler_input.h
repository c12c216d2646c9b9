/* Listens to a profiler for a while, for the commands that then measure what it sent. */
#pragma once

#include "base/error.h"
#include "cli/options/options.h"
#include "model/trace/trace.h"

/* For --duration from the connection, or until the program ends, or Ctrl-C. Settles the trace. */
bool profiler_listen(const struct options *options, const char *address, struct trace *trace,
                     struct error *error);

/* Reports a bad address among the operands, or a --duration without one, and returns false. */
bool profiler_check_usage(const struct options *options);
