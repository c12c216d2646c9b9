/* Growable arrays of any type. All zero is an empty array. Growing moves the items. */
#pragma once

#include "base/alloc.h"

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define array_reserve(array, wanted)                                                               \
    ((array)->items =                                                                              \
         array_grow((array)->items, &(array)->capacity, (wanted), sizeof *(array)->items))

/* Yields a pointer to a new, uninitialised last item: `*array_push(&list) = value;`. */
#define array_push(array)                                                                          \
    (array_reserve(array, (array)->count + 1), &(array)->items[(array)->count++])

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

__attribute__((returns_nonnull)) static inline void *array_grow(void *items, size_t *capacity,
                                                                size_t wanted, size_t item_size)
{
    if (items && wanted <= *capacity)
        return items;
    const size_t larger = *capacity + *capacity / 2 + 4;
    *capacity = wanted > larger ? wanted : larger;
    return xreallocarray(items, *capacity, item_size);
}
