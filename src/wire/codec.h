/* The decompressors behind wire/stream.h, in one shape. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A step moves both cursors past what it used. */
struct codec_buffers {
    const uint8_t *in, *in_end;
    uint8_t *out, *out_end;
};

enum codec_result {
    CODEC_MORE,
    CODEC_MEMBER_END,
    CODEC_DAMAGED,
    CODEC_WINDOW_TOO_LARGE, /* for the limit, or for the memory that there is */
};

struct codec {
    const char *name;
    const char *magic;
    uint8_t free_bits;   /* of the magic's first byte, which may have any value */
    void *(*open)(void); /* for one member; NULL if this build cannot unpack it */
    enum codec_result (*step)(void *state, struct codec_buffers *buffers);
    void (*close)(void *state);
};

enum {
    CODEC_MAGIC_BYTES = 4
};

/* NULL for content that is not compressed. */
const struct codec *codec_detect(const uint8_t *head, size_t length);
