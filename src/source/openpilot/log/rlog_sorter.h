/* Hands out a route's messages in the order of their stamps, reading ahead no more than it must. */
#pragma once

#include "base/array.h"
#include "source/openpilot/log/rlog_file.h"
#include "source/openpilot/log/rlog_survey.h"

/* A message that waits for its time. */
struct held_message {
    nanos time;
    uint64_t order;
    struct envelope envelope; /* its body is kept only if something will read it */
    uint32_t length, kept;
    uint8_t *bytes;
};

struct sorter {
    const struct segment *segments; /* in order of time */
    size_t segment_count, opened;
    const struct message_schema *schema; /* says which other bodies are read; may be NULL */
    struct rlog_file file;
    nanos latest; /* of the stamps read from that file */
    uint64_t read_count;
    ARRAY(struct held_message) heap;
    size_t held_bytes;
    uint8_t *lent;
    struct error failure; /* empty unless a file could not be opened again */
};

/* The next message that is due at `now`, good until the next call; false if there is none. */
bool sorter_next(struct sorter *sorter, nanos now, struct held_message *message);
/* Leaves the bytes of the last message to the caller, who frees them. */
void sorter_give_away(struct sorter *sorter);
void sorter_free(struct sorter *sorter);
