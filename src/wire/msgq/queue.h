/*
 * Reads a msgq queue file without subscribing: a header, then a ring of records with one writer.
 *
 * The file is opened read-only and no reader slot is taken. Only the header is mapped, because
 * touching the ring through a mapping would allocate it. Records are copied out, and handed over
 * only once the write pointer proves that the writer cannot have reached them during the copy.
 *
 * A pointer into the ring has the number of wraps in its high half and an offset in its low half.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/strbuf.h"

enum {
    QUEUE_SLOT_LIMIT = 128,
    QUEUE_COPY_LIMIT = 1 << 20, /* of a longer record only this much is read */
    QUEUE_HEAD_BYTES = 504,     /* enough for any message's envelope */
};

struct queue_layout {
    uint32_t slots;
    uint32_t header_bytes, ring_bytes;
};

struct queue {
    int fd;
    struct queue_layout layout;
    const uint64_t *header;
    uint64_t position;    /* of the next record to read */
    uint32_t last_length; /* of the last record read */
    bool heads_only;      /* QUEUE_HEAD_BYTES of each record will do */
};

/* An id has a thread id in its low half. */
struct queue_header {
    uint64_t reader_count;
    uint64_t write_pointer;
    uint64_t writer_id;       /* 0 until there is a publisher */
    uint64_t first_reader_id; /* changes whenever the table of readers is rebuilt */
};

struct queue_reader {
    uint64_t id;
    uint64_t backlog; /* bytes, at most the ring */
    bool overrun;
    uint64_t position;
};

struct queue_record {
    const uint8_t *bytes;
    size_t available; /* how much of it was copied */
    uint32_t length, offset;
};

enum queue_result {
    QUEUE_READ,
    QUEUE_OVERRUN, /* records were lost; reading can go on from a newer position */
    QUEUE_DAMAGED, /* the file was resized, or does not hold records */
};

/* Returns false to stop, which leaves that record unread. */
typedef bool queue_visitor(const struct queue_record *record, void *context);
/* Whether bytes that may be anything look like a record of this queue. */
typedef bool queue_recogniser(const struct queue_record *record);

static inline uint32_t queue_cycle(uint64_t pointer)
{
    return (uint32_t)(pointer >> 32);
}

static inline uint32_t queue_offset(uint64_t pointer)
{
    return (uint32_t)pointer;
}

static inline uint64_t queue_pointer(uint32_t cycle, uint32_t offset)
{
    return (uint64_t)cycle << 32 | offset;
}

/* The file has no magic number: only one layout makes the ring a whole number of KiB. */
bool queue_infer_layout(uint64_t file_bytes, struct queue_layout *layout);

/*
 * Takes over `fd` and starts at the write pointer. On failure `fd` is closed and errno says why:
 * EBADMSG if the content does not bear the layout out.
 */
bool queue_open(struct queue *queue, int fd, struct queue_layout layout);
void queue_close(struct queue *queue);

/* Lets the cache misses of many queues overlap. It cannot fault. */
static inline void queue_prefetch_header(const struct queue *queue)
{
    __builtin_prefetch(queue->header);
}

/* False if the header is gone or makes no sense. Takes no system call. */
bool queue_load_header(const struct queue *queue, struct queue_header *header);
/* Returns the number of slots handed out, dead readers' included. */
size_t queue_load_readers(const struct queue *queue, struct queue_reader readers[QUEUE_SLOT_LIMIT]);

/* Visits the records from the queue's position up to `end`, a write pointer loaded before. */
enum queue_result queue_read(struct queue *queue, uint64_t end, struct strbuf *scratch,
                             queue_visitor *visit, void *context);

/* Searches for the oldest record that is still safe to read; `end` if there is none. */
uint64_t queue_find_oldest(const struct queue *queue, uint64_t end, struct strbuf *scratch,
                           queue_recogniser *recognise);
/* Searches for the last record before `end`; `end` if there is none. */
uint64_t queue_find_newest(const struct queue *queue, uint64_t end, struct strbuf *scratch,
                           queue_recogniser *recognise);
