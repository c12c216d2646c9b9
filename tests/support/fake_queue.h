/* Writes a queue file in the way and in the order that msgq's publisher does. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fake_queue {
    uint64_t *words;
    uint8_t *ring;
    size_t slots, ring_bytes;
};

/* Creates the file, or takes it over as it is. */
struct fake_queue fake_queue_open(const char *path, size_t slots, size_t ring_bytes);
void fake_queue_close(struct fake_queue *queue);

void fake_queue_send(struct fake_queue *queue, const void *payload, size_t length);
/* As a publisher that starts: sets its id and clears the table of readers. */
void fake_queue_set_writer(struct fake_queue *queue, uint64_t id);
/* Adds a reader at the write pointer, after evicting all the others if no slot is free. */
void fake_queue_subscribe(struct fake_queue *queue, uint64_t id);
void fake_queue_catch_up(struct fake_queue *queue, size_t slot);
