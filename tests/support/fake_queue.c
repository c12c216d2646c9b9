#include "fake_queue.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support.h"

enum {
    READER_COUNT,
    WRITE_POINTER,
    WRITER_ID,
    READERS,
};

static size_t file_bytes(const struct fake_queue *queue)
{
    return 8 * (READERS + 3 * queue->slots) + queue->ring_bytes;
}

struct fake_queue fake_queue_open(const char *path, size_t slots, size_t ring_bytes)
{
    struct fake_queue queue = {.slots = slots, .ring_bytes = ring_bytes};
    const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0664);

    assert_true(fd >= 0);
    assert_int_equal(ftruncate(fd, (off_t)file_bytes(&queue)), 0);
    queue.words = mmap(NULL, file_bytes(&queue), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    assert_true(queue.words != MAP_FAILED);
    queue.ring = (uint8_t *)(queue.words + READERS + 3 * slots);
    close(fd);
    return queue;
}

void fake_queue_close(struct fake_queue *queue)
{
    munmap(queue->words, file_bytes(queue));
}

static void publish(struct fake_queue *queue, uint64_t pointer)
{
    __atomic_store_n(&queue->words[WRITE_POINTER], pointer, __ATOMIC_SEQ_CST);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void fake_queue_send(struct fake_queue *queue, const void *payload, size_t length)
{
    const uint64_t span = 8 + (length + 7) / 8 * 8, length_word = length;
    uint64_t pointer = queue->words[WRITE_POINTER];

    if ((uint32_t)pointer + span + 8 >= queue->ring_bytes) {
        memset(queue->ring + (uint32_t)pointer, 0xff, 8);
        pointer = ((pointer >> 32) + 1) << 32;
        publish(queue, pointer);
    }
    memcpy(queue->ring + (uint32_t)pointer, &length_word, 8);
    memcpy(queue->ring + (uint32_t)pointer + 8, payload, length);
    publish(queue, pointer + span);
}

static void clear_readers(struct fake_queue *queue)
{
    queue->words[READER_COUNT] = 0;
    memset(queue->words + READERS, 0, 3 * queue->slots * sizeof *queue->words);
}

void fake_queue_set_writer(struct fake_queue *queue, uint64_t id)
{
    queue->words[WRITER_ID] = id;
    clear_readers(queue);
}

void fake_queue_subscribe(struct fake_queue *queue, uint64_t id)
{
    if (queue->words[READER_COUNT] == queue->slots)
        clear_readers(queue);

    const size_t slot = queue->words[READER_COUNT]++;
    queue->words[READERS + 2 * queue->slots + slot] = id;
    fake_queue_catch_up(queue, slot);
}

void fake_queue_catch_up(struct fake_queue *queue, size_t slot)
{
    queue->words[READERS + slot] = queue->words[WRITE_POINTER];
    queue->words[READERS + queue->slots + slot] = 1;
}
