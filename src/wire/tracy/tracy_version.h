/* What differs between the releases of Tracy's protocol: chiefly which items there are. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What an item of the stream means to pipetop. Its number and its size depend on the release. */
enum tracy_role {
    TRACY_INVALID,
    TRACY_SKIPPED,

    /* These set the scene for the items that follow. */
    TRACY_THREAD,
    TRACY_TIMED, /* of no interest, but the thread's next time is counted from its own */
    TRACY_TEXT,
    TRACY_SECOND_TEXT,
    TRACY_DESCRIPTION, /* of a zone whose place in the source is no constant */

    TRACY_ZONE_BEGIN,
    TRACY_DESCRIBED_ZONE_BEGIN,
    TRACY_ZONE_END,
    TRACY_ZONE_TEXT,
    TRACY_ZONE_NAME,
    TRACY_ZONE_VALUE,
    TRACY_FIBER_ENTER,
    TRACY_FIBER_LEAVE,
    TRACY_FRAME_MARK,
    TRACY_FRAME_START,
    TRACY_FRAME_END,
    TRACY_PLOT_INTEGER,
    TRACY_PLOT_REAL,
    TRACY_MESSAGE,
    TRACY_CONSTANT_MESSAGE,
    TRACY_CRASH,
    TRACY_GOODBYE,

    /* Answers to queries. */
    TRACY_LOCATION,
    TRACY_STRING,
    TRACY_THREAD_NAME,
    TRACY_PLOT_NAME,
    TRACY_FRAME_NAME,
    TRACY_FIBER_NAME,
    TRACY_ROLE_COUNT,
};

/* An item is a byte for its type, a fixed part, and perhaps a tail that starts with its length. */
struct tracy_item_type {
    uint8_t role;
    uint8_t fixed_bytes;
    uint8_t length_bytes;
};

enum {
    TRACY_TYPE_LIMIT = 256
};

struct tracy_version {
    const char *title; /* "Tracy" and the release */
    uint32_t protocol;
    uint8_t pid_at; /* in the welcome, all of whose later fields move with it */
    /* Zone times and text lengths take the narrowest form, and messages' addresses have a tag. */
    bool is_compact;
    const struct tracy_change *changes; /* from the release before */
};

/* The newest first; NULL after the last. */
const struct tracy_version *tracy_version_at(size_t index);
void tracy_version_list_types(const struct tracy_version *version,
                              struct tracy_item_type types[TRACY_TYPE_LIMIT]);
