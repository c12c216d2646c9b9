/* The statistics of one trace, and the changes between two, for people and for programs. */
#pragma once

#include "analysis/trace/scopes.h"
#include "analysis/trace/slow_frame.h"
#include "output/table/listing.h"
#include "output/trace/trace_summary.h"

#define SCOPE_REPORT_KIND "pipetop-stats"

enum prose {
    PROSE_TEXT,
    PROSE_MARKDOWN,
};

struct scope_report {
    struct trace_summary summary;
    struct scopes scopes;
    const struct scopes *recent; /* while following, those of the last `window`; otherwise NULL */
    nanos window;
    struct frame_figures frames;
    struct slow_frame slowest; /* if `has_slowest` */
    bool has_slowest;
    const struct column *sort; /* NULL for the total */
    const char *filter;
    size_t cells; /* that a line of a text table may take; 0 for any number */
};

/* Fills in what the report says of a settled trace's frames; why one was slow only if `in_full`. */
void scope_report_take_frames(struct scope_report *report, const struct trace *trace, bool in_full);
/* The summary and the scopes of a report saved as JSON. Either way the scopes need freeing. */
bool scope_report_read(const char *path, struct scope_report *report, struct error *error);

void scope_report_write(const struct scope_report *report, enum prose prose, struct strbuf *out);
void scope_report_write_json(const struct scope_report *report, struct json_writer *writer);
void scope_report_write_csv(const struct scope_report *report, struct strbuf *out);

/* The filter and the cells are the later report's. Only `all` shows the scopes whose figures stood
 * still. */
void scope_comparison_write(const struct scope_report *before, const struct scope_report *after,
                            bool all, enum prose prose, struct strbuf *out);
void scope_comparison_write_json(const struct scope_report *before,
                                 const struct scope_report *after, struct json_writer *writer);
