#include "base/strbuf.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/array.h"

char *strbuf_room(struct strbuf *buffer, size_t size)
{
    buffer->data = array_grow(buffer->data, &buffer->capacity, buffer->length + size + 1, 1);
    return buffer->data + buffer->length;
}

void strbuf_truncate(struct strbuf *buffer, size_t length)
{
    buffer->length = length;
    if (buffer->data)
        buffer->data[length] = '\0';
}

void strbuf_drop_front(struct strbuf *buffer, size_t count)
{
    if (count == 0)
        return;
    memmove(buffer->data, buffer->data + count, buffer->length - count);
    strbuf_truncate(buffer, buffer->length - count);
}

void strbuf_add(struct strbuf *buffer, const void *bytes, size_t length)
{
    if (length == 0)
        return;
    memcpy(strbuf_room(buffer, length), bytes, length);
    strbuf_truncate(buffer, buffer->length + length);
}

void strbuf_repeat(struct strbuf *buffer, char byte, size_t count)
{
    memset(strbuf_room(buffer, count), byte, count);
    strbuf_truncate(buffer, buffer->length + count);
}

void strbuf_format(struct strbuf *buffer, const char *format, ...)
{
    for (size_t room = 64;;) {
        va_list args;

        va_start(args, format);
        const int printed = vsnprintf(strbuf_room(buffer, room), room + 1, format, args);
        va_end(args);

        const size_t length = printed < 0 ? 0 : (size_t)printed;
        if (length <= room) {
            strbuf_truncate(buffer, buffer->length + length);
            return;
        }
        room = length;
    }
}

void strbuf_free(struct strbuf *buffer)
{
    free(buffer->data);
    *buffer = (struct strbuf){0};
}
