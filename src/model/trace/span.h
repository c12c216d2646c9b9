/* Spans of time on a thread: their order, and how they nest. */
#pragma once

#include "base/array.h"
#include "base/clock.h"

/* No span starts or ends further from zero, so the difference of any two times fits. */
#define SPAN_TIME_LIMIT INT64_C(4500000000000000000)

enum span_kind {
    SPAN_WHOLE,
    SPAN_BEGIN, /* once the trace is settled, a span that never ended */
    SPAN_END,
    SPAN_INSTANT,
    SPAN_COUNTER,
    SPAN_FLOW_START,
    SPAN_FLOW_STEP,
    SPAN_FLOW_END,        /* in the span around it */
    SPAN_FLOW_END_BEFORE, /* in the next span to start */
};

enum {
    SPAN_KIND_MASK = (1 << 4) - 1,
    SPAN_NOTE_MASK = (1 << 28) - 1,
};

/* Kept to 24 bytes, since a trace is little else. */
struct span {
    nanos start;
    union {
        nanos duration;
        uint64_t id; /* of a flow or an unpaired async event; of an instant, its reach */
    };
    uint32_t name;      /* an index into the trace's names */
    uint32_t note : 28; /* and into its notes */
    uint32_t kind : 4;
};

typedef ARRAY(struct span) span_list;

static inline nanos span_end(const struct span *span)
{
    return span->start + span->duration;
}

/* The last moment that it is known to reach: its end if it is whole, and else its start. */
static inline nanos span_reach(const struct span *span)
{
    return span->kind == SPAN_WHOLE ? span_end(span) : span->start;
}

static inline void span_set_note(struct span *span, uint32_t note)
{
    span->note = note & SPAN_NOTE_MASK;
}

enum span_order {
    SPANS_BY_START,
    SPANS_OUTER_FIRST, /* by start, then the longer first */
    SPANS_BY_ID,       /* then by start */
};

/* Stable, and close to linear when parents are written just before or after their children. */
void spans_sort(span_list *spans, enum span_order order);

struct nesting_level {
    const struct span *span;
    nanos end;     /* for a span that never ended, its parent's */
    uint32_t mark; /* for whoever walks */
};

/* The spans that enclose the present one, in a walk that goes outer first. Starts as all zero. */
struct nesting {
    ARRAY(struct nesting_level) levels;
    bool overlapped; /* the present span starts inside another and ends outside it */
};

/* Makes `span` the innermost level, and returns that. */
static inline struct nesting_level *nesting_enter(struct nesting *nesting, const struct span *span)
{
    nanos end = span_end(span);

    nesting->overlapped = false;
    for (; nesting->levels.count > 0; nesting->levels.count--) {
        const nanos outer_end = nesting->levels.items[nesting->levels.count - 1].end;

        if (outer_end <= span->start)
            continue;
        if (span->kind == SPAN_BEGIN && end > outer_end)
            end = outer_end;
        if (end <= outer_end)
            break;
        nesting->overlapped = true;
    }
    struct nesting_level *level = array_push(&nesting->levels);
    *level = (struct nesting_level){span, end};
    return level;
}

/* The level around the innermost one, or NULL. */
static inline struct nesting_level *nesting_parent(const struct nesting *nesting)
{
    return nesting->levels.count > 1 ? &nesting->levels.items[nesting->levels.count - 2] : NULL;
}
