/*
 * Finds records in a ring that was written before it was opened. Nothing marks where one starts,
 * so these only propose a position; queue_read then reads from it with all its usual care.
 */
#include "base/bytes.h"
#include "wire/msgq/queue_ring.h"

enum {
    FIRST_REACH = 2048,
    REACH_LIMIT = QUEUE_COPY_LIMIT,
};

static bool record_at(const struct queue *queue, const uint8_t *word, size_t size, uint32_t offset,
                      queue_recogniser *recognise)
{
    const uint64_t length = load_u64(word);

    return record_fits(queue, offset, length) &&
           recognise(&(struct queue_record){word + LENGTH_BYTES,
                                            size_min(length, size - LENGTH_BYTES), (uint32_t)length,
                                            offset});
}

uint64_t queue_find_oldest(const struct queue *queue, uint64_t end, struct strbuf *scratch,
                           queue_recogniser *recognise)
{
    const uint32_t ring_bytes = queue->layout.ring_bytes, cycle = queue_cycle(end);
    const uint32_t first_safe = (queue_offset(end) + record_limit(queue) + 7) / 8 * 8;

    for (uint32_t start = first_safe; cycle > 0 && start < ring_bytes; start += CHUNK_BYTES) {
        const size_t size = size_min(CHUNK_BYTES + QUEUE_HEAD_BYTES, ring_bytes - start);
        const uint8_t *chunk = ring_copy(queue, start, size, scratch);

        for (uint32_t at = 0; chunk && at < CHUNK_BYTES && at < size; at += LENGTH_BYTES)
            if (record_at(queue, chunk + at, size - at, start + at, recognise))
                return queue_pointer(cycle - 1, start + at);
    }
    return queue_pointer(cycle, 0);
}

/* Looks ever further back for a length word that is its own distance from the end. */
static uint64_t search_backwards(const struct queue *queue, uint64_t end, struct strbuf *scratch,
                                 queue_recogniser *recognise)
{
    const size_t most = size_min(queue_offset(end), REACH_LIMIT);

    for (uint32_t reach = FIRST_REACH, searched = 0; searched < most; reach *= 4) {
        const uint32_t size = (uint32_t)size_min(reach, most);
        const uint8_t *chunk = ring_copy(queue, queue_offset(end) - size, size, scratch);

        for (uint32_t back = searched + LENGTH_BYTES; chunk && back <= size; back += LENGTH_BYTES) {
            const uint8_t *word = chunk + size - back;

            if (record_span(load_u64(word)) == back &&
                record_at(queue, word, back, queue_offset(end) - back, recognise))
                return end - back;
        }
        searched = size;
    }
    return end;
}

struct walk {
    const struct queue *queue;
    uint64_t last;
};

static bool note_position(const struct queue_record *record, void *context)
{
    struct walk *walk = context;

    walk->last = queue_pointer(queue_cycle(walk->queue->position), record->offset);
    return true;
}

uint64_t queue_find_newest(const struct queue *queue, uint64_t end, struct strbuf *scratch,
                           queue_recogniser *recognise)
{
    if (queue_offset(end) > 0)
        return search_backwards(queue, end, scratch, recognise);

    /* Just after a wrap, only a walk through the last cycle tells where that one ended. */
    struct queue walker = *queue;
    struct walk walk = {&walker, end};

    walker.heads_only = true;
    walker.position = queue_find_oldest(queue, end, scratch, recognise);
    return queue_read(&walker, end, scratch, note_position, &walk) == QUEUE_READ ? walk.last : end;
}
