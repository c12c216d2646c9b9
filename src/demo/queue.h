/*
 * Both ends of a queue file, as msgq lays it out and writes it. One thing differs: readers are
 * woken through a futex, because msgq's signal to a stale thread id could hit a stranger.
 */
#pragma once

#include "demo/message.h"

struct queue {
    struct queue_file *file;
    uint64_t id;
    size_t slot; /* a subscriber's */
};

/* These create the file if need be. It stays mapped until the process ends. */
struct queue queue_publish(const char *folder, enum topic topic);
struct queue queue_subscribe(const char *folder, enum topic topic);

void queue_send(const struct queue *queue, const struct message *message);
/* Takes the oldest unread message, if there is one. */
bool queue_receive(struct queue *queue, struct message *message);
/* Waits for one. */
void queue_await(struct queue *queue, struct message *message);

/* Removes the queue files, and then the folder. */
void queue_remove_folder(const char *folder);
