/* What the commands that read traces share. */
#pragma once

#include "cli/options/options.h"
#include "output/trace/scope_report.h"

/* Shows nothing until the reading has taken a while. */
void trace_progress_show(const char *path, const struct trace *trace, double fraction);

enum scope_grouping trace_grouping(const struct options *options);

/* Fills in the report's sort and filter. Reports a bad --sort, and returns false. */
bool trace_report_prepare(const struct options *options, struct scope_report *result);

/*
 * Reads the trace that `operand` stands for, with progress on a terminal if that takes long, and
 * measures it. Returns the path, which the report borrows and the caller frees; NULL on failure.
 */
char *trace_report_load(const struct options *options, const char *operand, struct trace *trace,
                        struct scope_report *result, struct error *error);

/* In the format of the options; JSON is on one line if `in_series`. */
void trace_report_render(const struct options *options, const struct scope_report *result,
                         bool in_series, struct strbuf *out);
/* Says on stderr what the user would otherwise not see, as the format or the place hides it. */
void trace_report_warn(const struct options *options, const struct scope_report *result);
