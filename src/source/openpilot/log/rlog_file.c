#include "source/openpilot/log/rlog_file.h"

#include <inttypes.h>

enum {
    READ_BYTES = 128 * 1024
};

bool rlog_file_open(struct rlog_file *file, const char *path, struct error *error)
{
    *file = (struct rlog_file){.stream = stream_open(path, error)};
    return file->stream != NULL;
}

/* The next `size` bytes, or NULL if there are not that many. */
static const uint8_t *peek(struct rlog_file *file, size_t size)
{
    struct strbuf *buffer = &file->buffer;

    if (buffer->length - file->used < size) {
        strbuf_drop_front(buffer, file->used);
        file->used = 0;
    }
    while (buffer->length - file->used < size) {
        const ssize_t got =
            stream_read(file->stream, strbuf_room(buffer, READ_BYTES), READ_BYTES, &file->flaw);

        if (got <= 0)
            return NULL;
        strbuf_truncate(buffer, buffer->length + (size_t)got);
    }
    return (const uint8_t *)buffer->data + file->used;
}

static bool end_of_file(struct rlog_file *file)
{
    if (!file->flaw.text[0] && (file->buffer.length > file->used || stream_was_cut(file->stream)))
        error_set(&file->flaw, "its last message is cut short");
    return false;
}

static bool damaged(struct rlog_file *file)
{
    return failed(&file->flaw, "it is damaged from byte %" PRIu64 " on", file->offset);
}

bool rlog_file_next(struct rlog_file *file, struct rlog_message *message)
{
    const uint8_t *head = peek(file, CAPNP_WORD);
    if (!head)
        return end_of_file(file);

    const size_t table_size = capnp_table_size(head);
    head = peek(file, table_size);
    if (!head)
        return end_of_file(file);

    const uint64_t size = capnp_message_size(head, table_size);
    if (size == 0)
        return damaged(file);
    if (size > RLOG_MESSAGE_LIMIT)
        return failed(&file->flaw,
                      "it is damaged from byte %" PRIu64 " on, or that message is over the limit "
                      "of %d MiB",
                      file->offset, RLOG_MESSAGE_LIMIT >> 20);
    message->length = (uint32_t)size;
    message->bytes = peek(file, size);
    if (!message->bytes)
        return end_of_file(file);
    if (!envelope_open(message->bytes, size, &message->envelope))
        return damaged(file);
    file->used += size;
    file->offset += size;
    return true;
}

void rlog_file_close(struct rlog_file *file)
{
    stream_close(file->stream);
    file->stream = NULL;
    strbuf_free(&file->buffer);
}
