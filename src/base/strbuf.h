/* Growable bytes, always followed by a NUL. All zero is an empty buffer. */
#pragma once

#include <string.h>

#include "base/alloc.h"

struct strbuf {
    char *data; /* NULL until something is added; see strbuf_text */
    size_t length, capacity;
};

/* Returns room for `size` more bytes; strbuf_truncate then says how far they were filled. */
__attribute__((returns_nonnull)) char *strbuf_room(struct strbuf *buffer, size_t size);
void strbuf_truncate(struct strbuf *buffer, size_t length);
/* Removes the first `count` bytes. */
void strbuf_drop_front(struct strbuf *buffer, size_t count);

void strbuf_add(struct strbuf *buffer, const void *bytes, size_t length);
void strbuf_repeat(struct strbuf *buffer, char byte, size_t count);
PRINTF_LIKE(2) void strbuf_format(struct strbuf *buffer, const char *format, ...);
void strbuf_free(struct strbuf *buffer);

static inline void strbuf_add_text(struct strbuf *buffer, const char *text)
{
    strbuf_add(buffer, text, strlen(text));
}

static inline void strbuf_add_char(struct strbuf *buffer, char byte)
{
    strbuf_add(buffer, &byte, 1);
}

static inline void strbuf_clear(struct strbuf *buffer)
{
    strbuf_truncate(buffer, 0);
}

static inline const char *strbuf_text(const struct strbuf *buffer)
{
    return buffer->data ? buffer->data : "";
}
