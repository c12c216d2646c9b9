/* One log file, message by message, in the order in which they were written. */
#pragma once

#include "base/strbuf.h"
#include "source/openpilot/envelope.h"
#include "wire/stream.h"

enum {
    RLOG_MESSAGE_LIMIT = 16 << 20
};

struct rlog_file {
    struct stream *stream;
    struct strbuf buffer;
    size_t used;       /* of the buffer */
    uint64_t offset;   /* of the next message, in the decompressed content */
    struct error flaw; /* why it ended early; empty if it did not */
};

/* Good until the next one is read. */
struct rlog_message {
    const uint8_t *bytes;
    uint32_t length;
    struct envelope envelope;
};

bool rlog_file_open(struct rlog_file *file, const char *path, struct error *error);
/* False at the end. Nothing marks where a message starts, so damage is an end too. */
bool rlog_file_next(struct rlog_file *file, struct rlog_message *message);
/* Accepts a file that is all zero, or closed. */
void rlog_file_close(struct rlog_file *file);
