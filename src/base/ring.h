/* A queue of fixed-size items that grows up to a limit and then overwrites its oldest. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/clock.h"

struct ring {
    char *items;
    uint32_t item_size, limit;
    uint32_t head, count, capacity;
};

#define RING_OF(type, most) ((struct ring){.item_size = sizeof(type), .limit = (most)})

/* Index 0 is the oldest. */
static inline void *ring_at(const struct ring *ring, size_t index)
{
    const size_t slot = ring->head + index;

    return ring->items + (slot < ring->capacity ? slot : slot - ring->capacity) * ring->item_size;
}

/* NULL when empty. */
static inline void *ring_newest(const struct ring *ring)
{
    return ring->count ? ring_at(ring, ring->count - 1) : NULL;
}

/* Returns a new, uninitialised newest item. */
__attribute__((returns_nonnull)) void *ring_push(struct ring *ring);
void ring_drop_oldest(struct ring *ring, size_t count);
/* Leaves the ring empty and usable. */
void ring_free(struct ring *ring);

/* For rings whose items begin with a `nanos` that never falls: */

/* The index of the first item later than `time`, or the count if there is none. */
size_t ring_first_after(const struct ring *ring, nanos time);
/* Drops the items at or before `time`. */
void ring_forget(struct ring *ring, nanos time);
