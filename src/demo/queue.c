#include "demo/queue.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "demo/role.h"

enum {
    SLOT_COUNT = 15,
    RING_BYTES = 256000,
    WRAP_MARK = -1,
};

/* A position is a cycle in the high half and an offset into the ring in the low half. */
struct queue_file {
    _Atomic uint64_t reader_count, write_position, writer_id;
    _Atomic uint64_t read_positions[SLOT_COUNT], read_valid[SLOT_COUNT], reader_ids[SLOT_COUNT];
    int64_t ring[RING_BYTES / 8];
};

static uint32_t offset_of(uint64_t position)
{
    return (uint32_t)position;
}

static uint64_t next_cycle(uint64_t position)
{
    return ((position >> 32) + 1) << 32;
}

static char *path_of(const char *folder, enum topic topic)
{
    return xformat("%s/msgq_%s", folder, topic_name(topic));
}

static struct queue open_queue(const char *folder, enum topic topic)
{
    char *path = path_of(folder, topic);
    const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0664);

    if (fd < 0 || ftruncate(fd, sizeof(struct queue_file)) != 0)
        demo_fail("cannot create %s", path);
    /* Populated now, or the first lap of the ring would look like a leak. */
    struct queue_file *file =
        mmap(NULL, sizeof *file, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
    if (file == MAP_FAILED)
        demo_fail("cannot map %s", path);
    close(fd);
    free(path);
    return (struct queue){.file = file, .id = (uint64_t)demo_now() << 32 | (uint32_t)getpid()};
}

static void evict_readers(struct queue_file *file)
{
    file->reader_count = 0;
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        file->read_valid[i] = false;
        file->reader_ids[i] = 0;
    }
}

struct queue queue_publish(const char *folder, enum topic topic)
{
    const struct queue queue = open_queue(folder, topic);

    queue.file->writer_id = queue.id;
    evict_readers(queue.file);
    return queue;
}

static void catch_up(const struct queue *queue)
{
    queue->file->read_positions[queue->slot] = queue->file->write_position;
    queue->file->read_valid[queue->slot] = true;
}

static void take_slot(struct queue *queue)
{
    while ((queue->slot = queue->file->reader_count++) >= SLOT_COUNT)
        evict_readers(queue->file);
    catch_up(queue);
    queue->file->reader_ids[queue->slot] = queue->id;
}

struct queue queue_subscribe(const char *folder, enum topic topic)
{
    struct queue queue = open_queue(folder, topic);

    take_slot(&queue);
    return queue;
}

/* Tells the readers, a lap behind, whose next record lies in the bytes about to be written. */
static void overrun_readers(struct queue_file *file, uint64_t from, size_t bytes)
{
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        const uint64_t position = file->read_positions[i];

        if (position >> 32 != from >> 32 && offset_of(position) >= offset_of(from) &&
            offset_of(position) <= offset_of(from) + bytes)
            file->read_valid[i] = false;
    }
}

void queue_send(const struct queue *queue, const struct message *message)
{
    struct queue_file *file = queue->file;
    const size_t length = message->used * 8;
    uint64_t position = file->write_position;

    if (offset_of(position) + 8 + length + 8 > RING_BYTES) {
        overrun_readers(file, position, RING_BYTES);
        file->ring[offset_of(position) / 8] = WRAP_MARK;
        position = next_cycle(position);
        file->write_position = position;
    }
    overrun_readers(file, position, 8 + length);
    int64_t *record = &file->ring[offset_of(position) / 8];
    record[0] = (int64_t)length;
    memcpy(record + 1, message->words, length);
    file->write_position = position + 8 + length;
    syscall(SYS_futex, &file->write_position, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

bool queue_receive(struct queue *queue, struct message *message)
{
    struct queue_file *file = queue->file;

    for (;;) {
        if (file->reader_ids[queue->slot] != queue->id)
            take_slot(queue);
        if (!file->read_valid[queue->slot])
            catch_up(queue);
        const uint64_t position = file->read_positions[queue->slot];
        if (position == file->write_position)
            return false;

        const int64_t *record = &file->ring[offset_of(position) / 8];
        const int64_t length = record[0];
        if (length == WRAP_MARK) {
            file->read_positions[queue->slot] = next_cycle(position);
        } else if (length <= 0 || length > (int64_t)sizeof message->words ||
                   offset_of(position) + 8 + length > RING_BYTES) {
            catch_up(queue);
        } else {
            memcpy(message->words, record + 1, (size_t)length);
            message->used = (size_t)length / 8;
            file->read_positions[queue->slot] = position + 8 + (uint64_t)length;
            if (file->read_valid[queue->slot])
                return true;
        }
    }
}

void queue_await(struct queue *queue, struct message *message)
{
    for (;;) {
        const uint32_t seen = offset_of(queue->file->write_position);

        if (queue_receive(queue, message))
            return;
        syscall(SYS_futex, &queue->file->write_position, FUTEX_WAIT, seen, NULL, NULL, 0);
    }
}

void queue_remove_folder(const char *folder)
{
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        char *path = path_of(folder, topic);

        unlink(path);
        free(path);
    }
    rmdir(folder);
}
