#include "model/trace/span.h"

#include <string.h>

enum {
    SHORT_RUN = 16
};

static inline bool precedes(const struct span *a, const struct span *b, enum span_order order)
{
    if (order == SPANS_BY_ID && a->id != b->id)
        return a->id < b->id;
    if (a->start != b->start)
        return a->start < b->start;
    return order == SPANS_OUTER_FIRST && a->duration > b->duration;
}

static void sort_by_insertion(struct span *spans, size_t count, enum span_order order)
{
    for (size_t i = 1; i < count; i++) {
        const struct span moving = spans[i];
        size_t place = i;

        for (; place > 0 && precedes(&moving, &spans[place - 1], order); place--)
            spans[place] = spans[place - 1];
        spans[place] = moving;
    }
}

/* Touches only the part in which the two sorted halves interleave. */
static void merge(struct span *spans, size_t middle, size_t count, enum span_order order,
                  span_list *spare)
{
    size_t out = middle, right = middle;

    while (out > 0 && precedes(&spans[middle], &spans[out - 1], order))
        out--;

    const size_t displaced = middle - out;
    array_reserve(spare, displaced);
    memcpy(spare->items, spans + out, displaced * sizeof *spans);
    for (size_t left = 0; left < displaced;) {
        const bool from_right =
            right < count && precedes(&spans[right], &spare->items[left], order);

        spans[out++] = from_right ? spans[right++] : spare->items[left++];
    }
}

static void sort_by_merging(struct span *spans, size_t count, enum span_order order,
                            span_list *spare)
{
    const size_t middle = count / 2;

    if (count <= SHORT_RUN) {
        sort_by_insertion(spans, count, order);
        return;
    }
    sort_by_merging(spans, middle, order, spare);
    sort_by_merging(spans + middle, count - middle, order, spare);
    merge(spans, middle, count, order, spare);
}

void spans_sort(span_list *spans, enum span_order order)
{
    span_list spare = {0};

    sort_by_merging(spans->items, spans->count, order, &spare);
    array_free(&spare);
}
