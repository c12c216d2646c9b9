#include "model/topology/slowest.h"

#include "base/text.h"

struct slow_item_row *slowest_add(slow_item_list *list, const struct slow_item_row *row,
                                  struct arena *arena)
{
    size_t place = 0;

    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].id == row->id && llabs(list->items[i].time - row->time) < SECOND)
            return NULL;
        place += list->items[i].total_ms >= row->total_ms;
    }
    if (place == SLOWEST_LIMIT || isnan(row->total_ms))
        return NULL;
    arena_array_reserve(arena, list, SLOWEST_LIMIT);
    list->count = size_min(list->count + 1, SLOWEST_LIMIT);
    memmove(&list->items[place + 1], &list->items[place], (list->count - 1 - place) * sizeof *row);
    list->items[place] = *row;
    return &list->items[place];
}

/* The places of its first and last stamps; the same if it has no two. */
static struct index_range stamps_of(const struct chain *chain, const struct item_timing *item)
{
    struct index_range range = {0, chain->hop_count};

    while (range.first < range.end && item->stamps[range.first] == 0)
        range.first++;
    while (range.first < range.end && item->stamps[range.end] == 0)
        range.end--;
    return range;
}

static void add_hops(struct slow_item_row *row, const struct chain *chain,
                     const struct item_timing *item, struct arena *arena)
{
    const struct item_times times = chain_item_times(chain, item);

    for (size_t hop = 0; hop < chain->hop_count; hop++)
        if (!isnan(times.hop_ms[hop]))
            *arena_push(arena, &row->hops) =
                (struct item_hop_row){chain->hops[hop].name, times.hop_ms[hop]};
}

void slowest_add_chain(slow_item_list *list, const struct chain *chain, struct period period,
                       nanos wall_offset, struct arena *arena)
{
    const struct index_range range = timed_ring_range(&chain->timings, period);

    for (size_t i = range.first; i < range.end; i++) {
        const struct item_timing *item = ring_at(&chain->timings, i);
        const struct index_range stamps = stamps_of(chain, item);
        const nanos start = item->stamps[stamps.first], total = item->stamps[stamps.end] - start;
        /* Ids come with the first hop, and one that got no further was lost and not slow. */
        const bool is_followed = stamps.first <= 1 && stamps.end > 1;
        struct slow_item_row *row =
            is_followed && total > 0 && total <= SAME_CLOCK_LIMIT
                ? slowest_add(list,
                              &(struct slow_item_row){item->id, start + wall_offset, to_ms(total)},
                              arena)
                : NULL;

        if (row)
            add_hops(row, chain, item, arena);
    }
}

void slow_item_describe(const struct slow_item_row *row, struct strbuf *out)
{
    strbuf_format(out, "frame %.0f, %.1f ms: ", row->id, row->total_ms);
    for (size_t i = 0; i < row->hops.count; i++) {
        const char *name = row->hops.items[i].name ? row->hops.items[i].name : "?";

        strbuf_format(out, "%s%s %.1f", i > 0 ? ", " : "",
                      text_starts_with(name, HOP_PREFIX) ? name + strlen(HOP_PREFIX) : name,
                      row->hops.items[i].ms);
    }
}
