/* Pairs begins with ends, and puts spans in order. */
#include "model/trace/trace.h"

enum {
    /* An end looks no further out than this for its begin, or strays would cost n squared. */
    SEARCH_DEPTH = 1024
};

typedef ARRAY(struct span *) open_spans;

static bool closes(const struct trace *trace, const struct span *end, const struct span *begin)
{
    const char *category = trace_note_of(trace, end)->category;

    if (end->name != TRACE_NAMELESS && end->name != begin->name)
        return false;
    return end->note == begin->note || !*category ||
           strcmp(category, trace_note_of(trace, begin)->category) == 0;
}

/* Takes the innermost begin that `end` closes, if there is one, and makes it whole. */
static void close_span(struct trace *trace, open_spans *open, const struct span *end)
{
    for (size_t inner = 0; inner < open->count && inner < SEARCH_DEPTH; inner++) {
        struct span **slot = &open->items[open->count - 1 - inner];
        struct span *begin = *slot;

        if (!closes(trace, end, begin))
            continue;
        begin->kind = SPAN_WHOLE;
        begin->duration = end->start - begin->start;
        if (!trace_note_of(trace, begin)->arguments && trace_note_of(trace, end)->arguments &&
            *trace_note_of(trace, end)->category)
            begin->note = end->note;
        memmove(slot, slot + 1, inner * sizeof *slot);
        open->count--;
        return;
    }
    trace->irregular[IRREGULAR_UNMATCHED_END]++;
}

/* Works in place, dropping the ends. With `by_id`, only halves of one id pair up. */
static void pair_halves(struct trace *trace, span_list *spans, bool by_id)
{
    open_spans open = {0};
    size_t kept = 0;
    uint64_t id = 0;

    spans_sort(spans, by_id ? SPANS_BY_ID : SPANS_BY_START);
    for (size_t i = 0; i < spans->count; i++) {
        const struct span span = spans->items[i];

        if (by_id && span.id != id)
            open.count = 0;
        id = span.id;
        if (span.kind == SPAN_END) {
            close_span(trace, &open, &span);
            continue;
        }
        if (span.kind == SPAN_BEGIN)
            *array_push(&open) = &spans->items[kept];
        spans->items[kept++] = span;
    }
    spans->count = kept;
    array_free(&open);
}

static void pair_async(struct trace *trace)
{
    span_list *halves = &trace->async_halves;
    size_t kept = 0;

    pair_halves(trace, halves, true);
    for (size_t i = 0; i < halves->count; i++) {
        if (halves->items[i].kind == SPAN_WHOLE)
            *array_push(&trace->async_spans) = halves->items[i];
        else
            halves->items[kept++] = halves->items[i];
    }
    halves->count = kept;
    halves->items = xreallocarray(halves->items, halves->capacity = kept + 1, sizeof(struct span));
    trace->irregular[IRREGULAR_UNCLOSED_ASYNC] = kept;
    spans_sort(&trace->async_spans, SPANS_OUTER_FIRST);
}

static void widen_range(struct trace *trace, const span_list *spans)
{
    for (size_t i = 0; i < spans->count; i++) {
        const struct span *span = &spans->items[i];

        trace->first = nanos_min(trace->first, span->start);
        trace->last = nanos_max(trace->last, span_reach(span));
    }
    trace->held += spans->count;
}

static void measure(struct trace *trace)
{
    trace->first = INT64_MAX;
    trace->last = INT64_MIN;
    trace->held = trace->marks.count + trace->async_halves.count;
    for (size_t i = 0; i < trace->tracks.count; i++)
        widen_range(trace, &trace->tracks.items[i]->spans);
    widen_range(trace, &trace->async_spans);
    for (size_t i = 0; i < trace->frames.count; i++) {
        const struct trace_frame *frame = &trace->frames.items[i];

        if (!frame_is_held(frame))
            continue;
        trace->first = nanos_min(trace->first, frame->start);
        trace->last = nanos_max(trace->last, frame->end);
    }
    if (trace->first > trace->last)
        trace->first = trace->last = 0;
}

static void stretch_unclosed(struct trace *trace, struct track *track)
{
    track->has_halves = false;
    for (size_t i = 0; i < track->spans.count; i++) {
        struct span *span = &track->spans.items[i];

        if (span->kind != SPAN_BEGIN)
            continue;
        /* One past the end, so that it sorts before a child that ends with the trace. */
        span->duration = trace->last + 1 - span->start;
        track->has_halves = true;
        trace->irregular[IRREGULAR_UNCLOSED]++;
    }
}

static void order_track(struct trace *trace, struct track *track)
{
    struct nesting nesting = {0};

    if (track->has_halves)
        stretch_unclosed(trace, track);
    spans_sort(&track->spans, SPANS_OUTER_FIRST);
    for (size_t i = 0; i < track->spans.count; i++) {
        nesting_enter(&nesting, &track->spans.items[i]);
        trace->irregular[IRREGULAR_OVERLAP] += nesting.overlapped;
    }
    array_free(&nesting.levels);
}

static void replace_names(struct trace *trace)
{
    span_list *list;

    for (size_t i = 0; (list = trace_list_at(trace, i)); i++)
        for (size_t j = 0; j < list->count; j++)
            list->items[j].name =
                ((const struct trace_name *)map_at(&trace->names, list->items[j].name))->index;
    trace->has_replaced_names = false;
}

static int compare_frames(const void *left, const void *right)
{
    const struct trace_frame *a = left, *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

void trace_settle(struct trace *trace)
{
    if (trace->has_replaced_names)
        replace_names(trace);
    if (trace->frames.count > 1)
        qsort(trace->frames.items, trace->frames.count, sizeof *trace->frames.items,
              compare_frames);
    for (size_t i = 0; i < trace->tracks.count; i++)
        if (trace->tracks.items[i]->has_halves)
            pair_halves(trace, &trace->tracks.items[i]->spans, false);
    pair_async(trace);
    measure(trace);
    if (trace->last - trace->first > TRACE_CLOCK_GAP && trace_align_clocks(trace))
        measure(trace);
    trace->irregular[IRREGULAR_UNCLOSED] = trace->abandoned;
    trace->irregular[IRREGULAR_OVERLAP] = 0;
    for (size_t i = 0; i < trace->tracks.count; i++)
        order_track(trace, trace->tracks.items[i]);
}
