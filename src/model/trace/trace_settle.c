/* Pairs begins with ends, puts spans in order, and lets old ones go. */
#include "model/trace/trace.h"

#include "model/distribution.h"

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
        const nanos end = span->kind == SPAN_WHOLE ? span_end(span) : span->start;

        trace->first = nanos_min(trace->first, span->start);
        trace->last = nanos_max(trace->last, end);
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

void trace_settle(struct trace *trace)
{
    for (size_t i = 0; i < trace->tracks.count; i++)
        if (trace->tracks.items[i]->has_halves)
            pair_halves(trace, &trace->tracks.items[i]->spans, false);
    pair_async(trace);
    measure(trace);
    trace->irregular[IRREGULAR_UNCLOSED] = trace->abandoned;
    trace->irregular[IRREGULAR_OVERLAP] = 0;
    for (size_t i = 0; i < trace->tracks.count; i++)
        order_track(trace, trace->tracks.items[i]);
}

/* The tracks' lists, then the others; NULL after the last. */
static span_list *list_at(struct trace *trace, size_t index)
{
    span_list *const others[] = {&trace->async_spans, &trace->async_halves, &trace->marks, NULL};

    return index < trace->tracks.count ? &trace->tracks.items[index]->spans
                                       : others[index - trace->tracks.count];
}

/*
 * Spans are let go in the order of this number. One that is still open counts as the newest,
 * unless so many are open that they cannot all be kept.
 */
static double freshness(const struct trace *trace, const struct span *span, bool spare_open)
{
    if (span->kind == SPAN_BEGIN && spare_open)
        return 1;
    return (double)((span->kind == SPAN_WHOLE ? span_end(span) : span->start) - trace->last);
}

static double freshness_to_keep(struct trace *trace, size_t count, bool spare_open)
{
    double *all = xcalloc(trace->held, sizeof *all);
    const span_list *list;
    size_t filled = 0;

    for (size_t i = 0; (list = list_at(trace, i)); i++)
        for (size_t j = 0; j < list->count; j++)
            all[filled++] = freshness(trace, &list->items[j], spare_open);

    const double least = percentile_of(all, filled, 1 - (double)count / (double)filled);
    free(all);
    return least;
}

/* Enters the names that are still in use into a new table. */
static void forget_names(struct trace *trace)
{
    struct trace old = {.names = trace->names, .name_arena = trace->name_arena};
    span_list *list;

    trace->names = (struct map){0};
    trace->name_arena = (struct arena){0};
    trace_name(trace, trace_text_of(trace_name_at(&old, TRACE_NAMELESS)));
    for (size_t i = 0; (list = list_at(trace, i)); i++)
        for (size_t j = 0; j < list->count; j++)
            list->items[j].name =
                trace_name(trace, trace_text_of(trace_name_at(&old, list->items[j].name)));
    trace_free(&old);
}

static void forget_spans(struct trace *trace, size_t count)
{
    const bool spare_open =
        trace->irregular[IRREGULAR_UNCLOSED] + trace->async_halves.count < count / 2;
    const double least = freshness_to_keep(trace, count, spare_open);
    size_t ties = count / 4; /* or a clock that stands still would keep everything */
    span_list *list;

    for (size_t i = 0; (list = list_at(trace, i)); i++) {
        size_t kept = 0;

        for (size_t j = 0; j < list->count; j++) {
            const double fresh = freshness(trace, &list->items[j], spare_open);
            const bool tied = fresh == least && ties > 0;

            ties -= tied;
            if (fresh > least || tied)
                list->items[kept++] = list->items[j];
        }
        trace->forgotten += list->count - kept;
        list->count = kept;
        list->items = xreallocarray(list->items, list->capacity = kept + 1, sizeof *list->items);
    }
}

void trace_keep_newest(struct trace *trace, size_t count)
{
    trace_settle(trace);
    if (trace->held <= count)
        return;
    forget_spans(trace, count);
    forget_names(trace);
    trace_settle(trace);
}
