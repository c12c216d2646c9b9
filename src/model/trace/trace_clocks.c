/* Finds the threads that are timed by another clock than the rest, as those of a GPU often are. */
#include "model/trace/trace.h"

enum {
    GAP_FACTOR = 100 /* a gap tells clocks apart only if it also dwarfs what lies on either side */
};

struct extent {
    nanos first, last;
    struct track *track;
};

/* Threads on one clock: a run of the extents, once those are in order. */
struct cluster {
    size_t from, to;
    nanos first, last;
    uint32_t eldest; /* the least index of its tracks */
};

typedef ARRAY(struct extent) extent_list;
typedef ARRAY(struct cluster) cluster_list;

static struct extent extent_of(struct track *track)
{
    struct extent extent = {INT64_MAX, INT64_MIN, track};

    for (size_t i = 0; i < track->spans.count; i++) {
        const struct span *span = &track->spans.items[i];

        extent.first = nanos_min(extent.first, span->start);
        extent.last = nanos_max(extent.last, span_reach(span));
    }
    return extent;
}

static bool is_apart(const struct cluster *cluster, const struct extent *next)
{
    const nanos gap = next->first - cluster->last;

    return gap > TRACE_CLOCK_GAP &&
           gap / GAP_FACTOR > nanos_max(cluster->last - cluster->first, next->last - next->first);
}

static cluster_list find_clusters(const extent_list *extents)
{
    cluster_list clusters = {0};
    struct cluster *cluster = NULL;

    for (size_t i = 0; i < extents->count; i++) {
        const struct extent *extent = &extents->items[i];

        if (!cluster || is_apart(cluster, extent)) {
            cluster = array_push(&clusters);
            *cluster = (struct cluster){i, i, extent->first, extent->last, UINT32_MAX};
        }
        cluster->to++;
        cluster->last = nanos_max(cluster->last, extent->last);
        cluster->eldest = (uint32_t)size_min(cluster->eldest, extent->track->index);
    }
    return clusters;
}

static void shift_span(struct span *span, nanos shift)
{
    nanos start;

    if (!__builtin_add_overflow(span->start, shift, &start) && start >= -SPAN_TIME_LIMIT &&
        start <= SPAN_TIME_LIMIT - (span->kind == SPAN_WHOLE ? span->duration : 0))
        span->start = start;
}

/* `shifts` is by track. Marks and async spans move with the thread that wrote them. */
static void shift_all(struct trace *trace, const nanos *shifts)
{
    span_list *list;

    for (size_t i = 0; (list = trace_list_at(trace, i)); i++) {
        for (size_t j = 0; j < list->count; j++) {
            const struct track *track = i < trace->tracks.count
                                            ? trace->tracks.items[i]
                                            : trace_note_of(trace, &list->items[j])->track;

            shift_span(&list->items[j], track ? shifts[track->index] : 0);
        }
    }
    spans_sort(&trace->async_spans, SPANS_OUTER_FIRST);
}

/* The clock of the first thread stays. Nothing tells how the others relate, so their ends meet. */
static void move_clusters(struct trace *trace, const extent_list *extents,
                          const cluster_list *clusters)
{
    const struct cluster *home = clusters->items;
    nanos *shifts = xcalloc(trace->tracks.count, sizeof *shifts);

    for (size_t i = 1; i < clusters->count; i++)
        if (clusters->items[i].eldest < home->eldest)
            home = &clusters->items[i];
    for (size_t i = 0; i < clusters->count; i++) {
        const struct cluster *cluster = &clusters->items[i];

        for (size_t j = cluster->from; cluster != home && j < cluster->to; j++) {
            struct track *track = extents->items[j].track;

            trace->irregular[IRREGULAR_OWN_CLOCK] += track->shift == 0;
            shifts[track->index] = home->last - cluster->last;
            if (__builtin_add_overflow(track->shift, shifts[track->index], &track->shift))
                track->shift = 0;
        }
    }
    shift_all(trace, shifts);
    free(shifts);
}

bool trace_align_clocks(struct trace *trace)
{
    extent_list extents = {0};

    for (size_t i = 0; i < trace->tracks.count; i++)
        if (trace->tracks.items[i]->spans.count > 0)
            *array_push(&extents) = extent_of(trace->tracks.items[i]);
    if (extents.count > 1)
        qsort(extents.items, extents.count, sizeof *extents.items, nanos_compare);

    cluster_list clusters = find_clusters(&extents);
    const bool differ = clusters.count > 1;
    if (differ)
        move_clusters(trace, &extents, &clusters);
    array_free(&clusters);
    array_free(&extents);
    return differ;
}
