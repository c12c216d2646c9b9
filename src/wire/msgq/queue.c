#include "wire/msgq/queue.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "base/bytes.h"
#include "wire/msgq/queue_guard.h"
#include "wire/msgq/queue_ring.h"

/* The header's words. Three tables follow, each with a word a slot: pointers, flags and ids. */
enum {
    WORD_READER_COUNT,
    WORD_WRITE_POINTER,
    WORD_WRITER_ID,
    FIXED_WORDS,
    READER_TABLES = 3,
};

enum {
    RING_UNIT = 1024,
    RING_LIMIT = 1 << 30,
    SKIP_WORTH_A_CALL = 8 * 1024, /* copying this much costs more than one more pread */
};

bool queue_infer_layout(uint64_t file_bytes, struct queue_layout *layout)
{
    for (uint32_t slots = 1; slots <= QUEUE_SLOT_LIMIT; slots++) {
        const uint32_t header_bytes = (FIXED_WORDS + READER_TABLES * slots) * sizeof(uint64_t);
        const uint64_t ring_bytes = file_bytes - header_bytes;

        if (file_bytes > header_bytes && ring_bytes % RING_UNIT == 0 && ring_bytes <= RING_LIMIT) {
            *layout = (struct queue_layout){slots, header_bytes, (uint32_t)ring_bytes};
            return true;
        }
    }
    return false;
}

static bool points_into_ring(const struct queue *queue, uint64_t pointer)
{
    return queue_offset(pointer) < queue->layout.ring_bytes && queue_offset(pointer) % 8 == 0;
}

bool queue_load_header(const struct queue *queue, struct queue_header *header)
{
    const uint64_t *ids = queue->header + FIXED_WORDS + 2 * queue->layout.slots;
    uint64_t words[FIXED_WORDS];

    header->first_reader_id = 0;
    if (!queue_guard_load(queue->header, FIXED_WORDS, words) ||
        (words[WORD_READER_COUNT] > 0 && !queue_guard_load(ids, 1, &header->first_reader_id)))
        return false;
    header->reader_count = words[WORD_READER_COUNT];
    header->write_pointer = words[WORD_WRITE_POINTER];
    header->writer_id = words[WORD_WRITER_ID];
    return header->reader_count <= queue->layout.slots &&
           points_into_ring(queue, header->write_pointer);
}

static bool begins_with_record(const struct queue *queue)
{
    uint8_t word[LENGTH_BYTES];

    return pread(queue->fd, word, sizeof word, queue->layout.header_bytes) == sizeof word &&
           record_fits(queue, 0, load_u64(word));
}

bool queue_open(struct queue *queue, int fd, struct queue_layout layout)
{
    void *mapped = mmap(NULL, layout.header_bytes, PROT_READ, MAP_SHARED, fd, 0);
    const int reason = mapped == MAP_FAILED ? errno : EBADMSG;
    struct queue_header header;

    *queue = (struct queue){fd, layout, .header = mapped == MAP_FAILED ? NULL : mapped};
    queue_guard_install();
    if (queue->header && queue_load_header(queue, &header) &&
        (header.write_pointer == 0 || begins_with_record(queue))) {
        queue->position = header.write_pointer;
        return true;
    }
    queue_close(queue);
    errno = reason;
    return false;
}

void queue_close(struct queue *queue)
{
    if (queue->header)
        munmap((void *)(uintptr_t)queue->header, queue->layout.header_bytes);
    close(queue->fd);
    queue->header = NULL;
    queue->fd = -1;
}

/* The reader's pointer was loaded after the writer's, so it can seem to be ahead. */
static uint64_t backlog_of(const struct queue *queue, uint64_t reader, uint64_t writer)
{
    const int64_t ring_bytes = queue->layout.ring_bytes;
    const int64_t behind = (int32_t)(queue_cycle(writer) - queue_cycle(reader)) * ring_bytes +
                           queue_offset(writer) - queue_offset(reader);

    return behind < 0 ? 0 : size_min((uint64_t)behind, queue->layout.ring_bytes);
}

size_t queue_load_readers(const struct queue *queue, struct queue_reader readers[QUEUE_SLOT_LIMIT])
{
    const size_t slots = queue->layout.slots;
    uint64_t words[FIXED_WORDS + READER_TABLES * QUEUE_SLOT_LIMIT];
    const uint64_t *pointers = words + FIXED_WORDS, *flags = pointers + slots, *ids = flags + slots;

    if (!queue_guard_load(queue->header, 1, words) || words[WORD_READER_COUNT] == 0 ||
        !queue_guard_load(queue->header, FIXED_WORDS + READER_TABLES * slots, words))
        return 0;

    const size_t count = size_min(words[WORD_READER_COUNT], slots);
    for (size_t i = 0; i < count; i++) {
        const uint64_t backlog = backlog_of(queue, pointers[i], words[WORD_WRITE_POINTER]);

        readers[i] = (struct queue_reader){
            ids[i], backlog, !flags[i] || backlog == queue->layout.ring_bytes, pointers[i]};
    }
    return count;
}

/* Whether all from the queue's position on is as it was written, with the writer at `writer`. */
static bool is_intact(const struct queue *queue, uint64_t writer)
{
    const uint32_t laps = queue_cycle(writer) - queue_cycle(queue->position);
    const uint32_t offset = queue_offset(queue->position);

    return laps == 0 ? queue_offset(writer) >= offset
                     : laps == 1 && queue_offset(writer) + record_limit(queue) <= offset;
}

static enum queue_result recover(struct queue *queue, uint64_t writer)
{
    const bool same_cycle = queue_cycle(writer) == queue_cycle(queue->position);

    queue->position = same_cycle ? writer : queue_pointer(queue_cycle(writer), 0);
    return QUEUE_OVERRUN;
}

/* One call of queue_read. */
struct pass {
    uint64_t end;
    size_t needed; /* bytes of the next record, if the last chunk fell short of them */
    bool stopped;
    queue_visitor *visit;
    void *context;
};

/* Where the records of the position's cycle end, as far as can be known without reading them. */
static uint32_t cycle_end(const struct queue *queue, const struct pass *pass)
{
    return queue_cycle(pass->end) == queue_cycle(queue->position) ? queue_offset(pass->end)
                                                                  : queue->layout.ring_bytes;
}

static size_t chunk_size(const struct queue *queue, const struct pass *pass)
{
    const bool skipping = queue->heads_only && queue->last_length > SKIP_WORTH_A_CALL;
    const size_t usual = skipping ? LENGTH_BYTES + QUEUE_HEAD_BYTES : CHUNK_BYTES;

    return size_min(pass->needed > usual ? pass->needed : usual,
                    cycle_end(queue, pass) - queue_offset(queue->position));
}

/* Returns false at anything that is no record. */
static bool visit_chunk(struct queue *queue, struct pass *pass, const uint8_t *chunk, size_t size)
{
    const size_t wanted = queue->heads_only ? QUEUE_HEAD_BYTES : QUEUE_COPY_LIMIT;
    const uint32_t end = cycle_end(queue, pass);

    pass->needed = 0;
    for (size_t used = 0; used + LENGTH_BYTES <= size;) {
        const uint64_t length = load_u64(chunk + used);
        const uint32_t offset = queue_offset(queue->position);

        if (length == WRAP_MARK && end == queue->layout.ring_bytes) {
            queue->position = queue_pointer(queue_cycle(queue->position) + 1, 0);
            return true;
        }
        if (!record_fits(queue, offset, length) || offset + record_span(length) > end)
            return false;

        const struct queue_record record = {chunk + used + LENGTH_BYTES, size_min(length, wanted),
                                            (uint32_t)length, offset};
        if (used + LENGTH_BYTES + record.available > size) {
            pass->needed = LENGTH_BYTES + record.available;
            return true;
        }
        pass->stopped = !pass->visit(&record, pass->context);
        if (pass->stopped)
            return true;
        queue->last_length = record.length;
        queue->position += record_span(length);
        used += record_span(length);
    }
    return size >= LENGTH_BYTES;
}

enum queue_result queue_read(struct queue *queue, uint64_t end, struct strbuf *scratch,
                             queue_visitor *visit, void *context)
{
    struct pass pass = {.end = end, .visit = visit, .context = context};

    while (queue->position != end && !pass.stopped) {
        if (!is_intact(queue, end))
            return recover(queue, end);

        const size_t size = chunk_size(queue, &pass);
        const uint8_t *chunk = ring_copy(queue, queue_offset(queue->position), size, scratch);
        uint64_t writer;

        atomic_thread_fence(memory_order_acquire);
        if (!chunk || !queue_guard_load(queue->header + WORD_WRITE_POINTER, 1, &writer) ||
            !points_into_ring(queue, writer))
            return QUEUE_DAMAGED;
        if (!is_intact(queue, writer))
            return recover(queue, writer);
        if (!visit_chunk(queue, &pass, chunk, size)) {
            queue->position = end;
            return QUEUE_DAMAGED;
        }
    }
    return QUEUE_READ;
}
