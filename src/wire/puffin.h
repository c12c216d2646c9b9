/* The frames of a .puffin file or a server, in the layout that puffin has written since 0.19. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

#define PUFFIN_MAGIC "PUF0"

enum {
    PUFFIN_MAGIC_BYTES = 4,
    PUFFIN_FRAME_LIMIT = 256 << 20, /* bytes, packed or unpacked */
};

struct puffin_text {
    const char *data;
    size_t length;
};

struct puffin_scope {
    uint32_t id;
    int64_t start, end; /* nanoseconds */
    struct puffin_text data;
};

/* A frame's new names come first; then each thread, followed by its scopes, parents first. */
struct puffin_listener {
    void (*name)(void *context, uint32_t id, struct puffin_text name);
    void (*thread)(void *context, uint64_t started, struct puffin_text name); /* 0 if not said */
    void (*scope)(void *context, const struct puffin_scope *scope);
    void (*end)(void *context, uint64_t number);
    void *context;
};

/* Returns the bytes taken: 0 if the frame is not all there yet, and -1 on failure. */
ssize_t puffin_read_frame(const uint8_t *bytes, size_t length,
                          const struct puffin_listener *listener, struct error *error);
