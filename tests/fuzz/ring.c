/* The start of a queue file, searched and read. */
/* Seeds: ../shared/data/openpilot/rings/new15-250K-*.zst */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "support/fuzz.h"
#include "wire/capnp/message.h"
#include "wire/msgq/queue.h"

enum {
    FILE_BYTES = 24 + 24 * 15 + 250 * 1024
};

static bool is_message(const struct queue_record *record)
{
    return capnp_message_size(record->bytes, record->available) == record->length;
}

static bool check_record(const struct queue_record *record, void *context)
{
    const struct queue *queue = context;

    if (record->available > record->length ||
        record->offset + record->length > queue->layout.ring_bytes)
        abort();
    is_message(record);
    return true;
}

static void read_all(struct queue *queue)
{
    const uint64_t end = queue->position;
    struct queue_reader readers[QUEUE_SLOT_LIMIT];
    struct strbuf scratch = {0};

    queue_load_readers(queue, readers);
    queue->position = queue_find_newest(queue, end, &scratch, is_message);
    queue_read(queue, end, &scratch, check_record, queue);
    queue->position = queue_find_oldest(queue, end, &scratch, is_message);
    queue_read(queue, end, &scratch, check_record, queue);
    strbuf_free(&scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("ring", MFD_CLOEXEC);
    struct queue_layout layout;
    struct queue queue;

    if (fd < 0 || !file_write_all(fd, data, size) || ftruncate(fd, FILE_BYTES) != 0 ||
        !queue_infer_layout(FILE_BYTES, &layout))
        abort();
    if (queue_open(&queue, fd, layout)) {
        read_all(&queue);
        queue_close(&queue);
    }
    return 0;
}
