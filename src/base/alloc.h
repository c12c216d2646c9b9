/* Allocation that cannot fail. Every input is bounded, so running out of memory is fatal. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline int int_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
    return a > b ? a : b;
}

/* `least` wins where the bounds cross. */
static inline int int_clamp(int value, int least, int most)
{
    return int_max(least, int_min(value, most));
}

/* The handler must not return. Without one, a failed allocation aborts. */
void alloc_on_failure(void (*handler)(void));

__attribute__((returns_nonnull)) void *xmalloc(size_t size);
__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
/* Whole pages outside the heap, for munmap. */
__attribute__((returns_nonnull)) void *xmap(size_t size);
__attribute__((returns_nonnull)) void *xreallocarray(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *xstrdup(const char *text);
__attribute__((returns_nonnull)) char *xstrndup(const char *text, size_t length);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *xformat(const char *format, ...);
