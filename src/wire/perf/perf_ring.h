/* A perf event, and the ring into which the kernel writes its records. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PERF_RECORD_LIMIT = 256 /* bytes; longer records are skipped */
};

struct perf_ring {
    int descriptor;
    struct perf_event_mmap_page *control;
    const uint8_t *data;
    size_t size; /* of the data: a power of two */
};

struct perf_record {
    struct perf_event_header header;
    uint8_t body[PERF_RECORD_LIMIT - sizeof(struct perf_event_header)];
};

/* A disabled event on the monotonic clock, for one thread or (tid -1) one core; or -1 and errno. */
int perf_event_create(struct perf_event_attr attributes, int tid, int core);
void perf_event_enable(int descriptor, bool is_on);

/* Takes over the descriptor, even on failure. ENOMEM means that no more memory may be locked. */
bool perf_ring_open(struct perf_ring *ring, int descriptor, size_t size);
void perf_ring_close(struct perf_ring *ring);

/* Whether the kernel may have had to drop records since the ring was last emptied. */
bool perf_ring_is_full(const struct perf_ring *ring);
/* Copies the oldest record, which stays in the ring until it is consumed. False if none. */
bool perf_ring_peek(const struct perf_ring *ring, struct perf_record *record);
void perf_ring_consume(struct perf_ring *ring, const struct perf_record *record);
