#include "wire/perf/perf_ring.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"

int perf_event_create(struct perf_event_attr attributes, int tid, int core)
{
    attributes.size = sizeof attributes;
    attributes.disabled = 1;
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    /* The ring is read on a timer, so the kernel need never wake a reader. */
    attributes.watermark = 1;
    attributes.wakeup_watermark = UINT32_MAX;
    return (int)syscall(SYS_perf_event_open, &attributes, tid, core, -1, PERF_FLAG_FD_CLOEXEC);
}

void perf_event_enable(int descriptor, bool is_on)
{
    ioctl(descriptor, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool perf_ring_open(struct perf_ring *ring, int descriptor, size_t size)
{
    const size_t page = page_size(), data_size = size > page ? size : page;
    void *memory = mmap(NULL, page + data_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

    if (memory == MAP_FAILED) {
        const int cause = errno == EPERM ? ENOMEM : errno;

        close(descriptor);
        errno = cause;
        return false;
    }
    *ring = (struct perf_ring){descriptor, memory, (const uint8_t *)memory + page, data_size};
    return true;
}

void perf_ring_close(struct perf_ring *ring)
{
    munmap(ring->control, page_size() + ring->size);
    close(ring->descriptor);
}

static uint64_t unread_bytes(const struct perf_ring *ring)
{
    return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) - ring->control->data_tail;
}

bool perf_ring_is_full(const struct perf_ring *ring)
{
    return unread_bytes(ring) + PERF_RECORD_LIMIT > ring->size;
}

static void copy_from_tail(const struct perf_ring *ring, void *out, size_t length)
{
    const size_t start = ring->control->data_tail & (ring->size - 1);
    const size_t before_wrap = size_min(length, ring->size - start);

    memcpy(out, ring->data + start, before_wrap);
    memcpy((uint8_t *)out + before_wrap, ring->data, length - before_wrap);
}

bool perf_ring_peek(const struct perf_ring *ring, struct perf_record *record)
{
    const uint64_t unread = unread_bytes(ring);

    if (unread < sizeof record->header)
        return false;
    copy_from_tail(ring, &record->header, sizeof record->header);
    if (record->header.size < sizeof record->header || record->header.size > unread)
        return false;
    if (record->header.size <= sizeof *record)
        copy_from_tail(ring, record, record->header.size);
    else
        record->header.type = PERF_RECORD_MAX;
    return true;
}

void perf_ring_consume(struct perf_ring *ring, const struct perf_record *record)
{
    __atomic_store_n(&ring->control->data_tail, ring->control->data_tail + record->header.size,
                     __ATOMIC_RELEASE);
}
