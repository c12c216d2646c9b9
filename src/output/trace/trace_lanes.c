#include "output/trace/trace_lanes.h"

int lanes_take(lanes *pool, nanos start, nanos end)
{
    struct lane *heap = pool->items;
    size_t at = 0;

    if (pool->count == 0 || heap[0].busy_until > start)
        return 0;

    const struct lane taken = {end, heap[0].tid};
    for (size_t child; (child = 2 * at + 1) < pool->count; at = child) {
        child += child + 1 < pool->count && heap[child + 1].busy_until < heap[child].busy_until;
        if (heap[child].busy_until >= end)
            break;
        heap[at] = heap[child];
    }
    heap[at] = taken;
    return taken.tid;
}

void lanes_add(lanes *pool, int tid, nanos busy_until)
{
    size_t at = pool->count;

    array_reserve(pool, at + 1);
    for (; at > 0 && pool->items[(at - 1) / 2].busy_until > busy_until; at = (at - 1) / 2)
        pool->items[at] = pool->items[(at - 1) / 2];
    pool->items[at] = (struct lane){busy_until, tid};
    pool->count++;
}
