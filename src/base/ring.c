#include "base/ring.h"

#include <string.h>

#include "base/alloc.h"

static void grow(struct ring *ring)
{
    const size_t wanted = (size_t)ring->capacity + ring->capacity / 2 + 4;
    const uint32_t capacity = (uint32_t)size_min(wanted, ring->limit);
    const size_t size = ring->item_size;

    ring->items = xreallocarray(ring->items, capacity, size);
    if (ring->head > 0) {
        const uint32_t head = ring->head + (capacity - ring->capacity);

        memmove(ring->items + head * size, ring->items + ring->head * size,
                (capacity - head) * size);
        ring->head = head;
    }
    ring->capacity = capacity;
}

void *ring_push(struct ring *ring)
{
    if (ring->count == ring->limit)
        ring_drop_oldest(ring, 1);
    else if (ring->count == ring->capacity)
        grow(ring);
    return ring_at(ring, ring->count++);
}

void ring_drop_oldest(struct ring *ring, size_t count)
{
    if (count == 0)
        return;
    ring->head = (uint32_t)((ring->head + count) % ring->capacity);
    ring->count -= (uint32_t)count;
}

void ring_free(struct ring *ring)
{
    free(ring->items);
    *ring = (struct ring){.item_size = ring->item_size, .limit = ring->limit};
}

static nanos time_at(const struct ring *ring, size_t index)
{
    return *(const nanos *)ring_at(ring, index);
}

size_t ring_first_after(const struct ring *ring, nanos time)
{
    size_t low = 0, high = ring->count;

    if (high == 0 || time_at(ring, 0) > time)
        return 0;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (time_at(ring, middle) > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void ring_forget(struct ring *ring, nanos time)
{
    ring_drop_oldest(ring, ring_first_after(ring, time));
}
