/* The statistics of a trace's spans, grouped into scopes. */
#pragma once

#include "base/error.h"
#include "model/trace/trace.h"

enum scope_grouping {
    SCOPES_BY_NAME,
    SCOPES_BY_PATH, /* the names of the enclosing spans, then its own */
};

struct scope_row {
    const char *name;
    bool async; /* its spans belong to no thread, and so have no self time */
    double count;
    double total_ms, self_ms;
    double min_ms, max_ms, mean_ms, std_ms;
    double p5_ms, p25_ms, p50_ms, p75_ms, p95_ms, p99_ms, iqr_ms;
    double best_mean_ms, worst_mean_ms; /* of the shortest and the longest 5%, rounded up */

    uint32_t label; /* of its spans; see `labels` */
};

struct scopes {
    enum scope_grouping grouping;
    ARRAY(struct scope_row) rows; /* those of threads, then the async ones */
    /* If asked for, a label for each span: by track, and then for the async spans. */
    uint32_t **labels;
    struct arena arena;
};

struct scope_request {
    enum scope_grouping grouping;
    nanos window; /* takes only the spans that ended this near the trace's end; 0 takes all */
    bool labelled;
    const struct trace_frame *frame; /* instead, takes the spans whose middle lies in it */
};

static inline bool scope_request_takes(const struct scope_request *request,
                                       const struct trace *trace, const struct span *span)
{
    const struct trace_frame *frame = request->frame;

    if (span->kind != SPAN_WHOLE)
        return false;
    if (!frame)
        return trace_ends_within(trace, span, request->window);
    return span->start + span->duration / 2 >= frame->start &&
           span->start + span->duration / 2 < frame->end;
}

/* For a settled trace. Fails only on too many paths. Either way the result needs scopes_free. */
bool scopes_measure(const struct trace *trace, struct scope_request request, struct scopes *scopes,
                    struct error *error);
void scopes_free(struct scopes *scopes);
