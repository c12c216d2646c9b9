#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 8,
    SMALLEST_BLOCK = 1024,
    LARGEST_BLOCK = 64 * 1024,
    SMALLEST_MAPPED = 32 * 1024,
};

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    bool is_mapped;
    _Alignas(ALIGNMENT) char data[];
};

void arena_reserve(struct arena *arena, size_t size)
{
    if (arena->blocks && arena->blocks->used + size <= arena->blocks->size)
        return;
    /* In the heap, what outlives such a block would leave a hole too small for the next. */
    const bool is_mapped = arena->is_history && size >= SMALLEST_MAPPED;
    struct arena_block *block = (is_mapped ? xmap : xmalloc)(sizeof *block + size);

    *block = (struct arena_block){.next = arena->blocks, .size = size, .is_mapped = is_mapped};
    arena->blocks = block;
    arena->bytes += sizeof *block + size;
}

static void *take(struct arena *arena, size_t size, size_t alignment)
{
    struct arena_block *block = arena->blocks;
    size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;

    if (!block || start + size > block->size) {
        const size_t step = size_min(arena->bytes, LARGEST_BLOCK);

        if (block)
            block->used = block->size;
        arena_reserve(arena, size > step + SMALLEST_BLOCK ? size : step + SMALLEST_BLOCK);
        block = arena->blocks;
        start = 0;
    }
    block->used = start + size;
    return block->data + start;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return memset(take(arena, size, ALIGNMENT), 0, size);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    return memcpy(take(arena, size, ALIGNMENT), bytes, size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);

    copy[length] = '\0';
    return memcpy(copy, text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);

    char *text = take(arena, size, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t wanted,
                 size_t item_size)
{
    if (items && wanted <= *capacity)
        return items;
    *capacity = wanted > 2 * *capacity ? wanted : 2 * *capacity;
    void *larger = take(arena, *capacity * item_size, ALIGNMENT);
    return items ? memcpy(larger, items, count * item_size) : larger;
}

void arena_move_block(struct arena *from, struct arena *to, const void *address)
{
    struct arena_block **link = &from->blocks;

    while (*link && (uintptr_t)address - (uintptr_t)(*link)->data >= (*link)->size)
        link = &(*link)->next;

    struct arena_block *block = *link;
    if (!block)
        return;
    *link = block->next;
    from->bytes -= sizeof *block + block->size;
    block->next = to->blocks;
    to->blocks = block;
    to->bytes += sizeof *block + block->size;
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        if (block->is_mapped)
            munmap(block, sizeof *block + block->size);
        else
            free(block);
    }
    *arena = (struct arena){0};
}
