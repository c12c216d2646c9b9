/* What reading a ring and searching it have in common. Private to this folder. */
#pragma once

#include <unistd.h>

#include "base/alloc.h"
#include "wire/msgq/queue.h"

enum {
    LENGTH_BYTES = 8, /* the word that opens a record */
    CHUNK_BYTES = 32 * 1024,
};

/* A length word that sends the reader to the start of the next cycle. */
#define WRAP_MARK UINT64_MAX

/* The most that a record can take, and so how far past its pointer the writer may be at work. */
static inline uint32_t record_limit(const struct queue *queue)
{
    return queue->layout.ring_bytes / 3;
}

static inline uint64_t record_span(uint64_t length)
{
    return LENGTH_BYTES + (length + 7) / 8 * 8;
}

static inline bool record_fits(const struct queue *queue, uint32_t offset, uint64_t length)
{
    return length > 0 && length <= record_limit(queue) &&
           offset + record_span(length) <= queue->layout.ring_bytes;
}

/* NULL if the file has become too short. */
static inline const uint8_t *ring_copy(const struct queue *queue, uint32_t offset, size_t size,
                                       struct strbuf *scratch)
{
    void *copy = strbuf_room(scratch, size);
    const off_t start = (off_t)queue->layout.header_bytes + offset;

    return pread(queue->fd, copy, size, start) == (ssize_t)size ? copy : NULL;
}
