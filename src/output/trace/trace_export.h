/* Rewrites a trace as Chrome JSON that the strictest importers accept. */
#pragma once

#include "base/error.h"
#include "model/trace/trace.h"

/*
 * Saves a settled trace, whole or not at all, and gzipped if the name ends in .gz. Never replaces a
 * file. It reorders the trace's marks.
 */
bool trace_export(struct trace *trace, const char *path, struct error *error);
