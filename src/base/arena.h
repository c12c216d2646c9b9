/* Many small allocations that are freed together. All zero is an empty arena. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/alloc.h"

struct arena {
    struct arena_block *blocks; /* the one being filled comes first */
    size_t bytes;               /* taken from the heap */
    bool is_history;            /* it is one of many that are freed in turn */
};

/* Makes sure that the next `size` bytes come from one block, with none to spare. */
void arena_reserve(struct arena *arena, size_t size);
/* Zeroed, and aligned for pointers and doubles. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
/* NULL stays NULL. */
char *arena_strdup(struct arena *arena, const char *text);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
PRINTF_LIKE(2) char *arena_format(struct arena *arena, const char *format, ...);
/* Hands over the block that holds `address`, if one does, with all else that lies in it. */
void arena_move_block(struct arena *from, struct arena *to, const void *address);
void arena_free(struct arena *arena);

/* As array_reserve and array_push, for an ARRAY whose items live in the arena. */
#define arena_array_reserve(arena, array, wanted)                                                  \
    ((array)->items = arena_grow((arena), (array)->items, (array)->count, &(array)->capacity,      \
                                 (wanted), sizeof *(array)->items))
#define arena_push(arena, array)                                                                   \
    (arena_array_reserve(arena, array, (array)->count + 1), &(array)->items[(array)->count++])

__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *items, size_t count,
                                                  size_t *capacity, size_t wanted,
                                                  size_t item_size);
