/* The fault that SIGUSR1 turns on and off in the model's process. */
#pragma once

#include "demo/demo.h"

/* Long enough, in a cycle of 50 ms, to drop a third of the frames. */
#define FAULT_OVERRUN (75 * MILLISECOND)

struct fault {
    enum fault_kind kind;
    bool on;
    int fd;     /* the file to sync, or the socket to drain */
    char *heap; /* what is leaked into */
    size_t leaked;
};

extern const char *const fault_names[]; /* NULL-terminated */

struct fault fault_open(struct demo *demo);
/* Once a cycle of the model, whether the fault is on or not. */
void fault_step(struct fault *fault);
/* From another process: sends a few datagrams to the model's socket, if it has one. */
void fault_feed_socket(const struct demo *demo);
