/*
 * What a program that is linked to Tracy's client says on its port: a welcome, and then items in
 * LZ4 blocks. Names come as addresses in the program, and are sent when asked for.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/strbuf.h"
#include "wire/tracy/tracy_version.h"

enum {
    TRACY_BLOCK_LIMIT = 256 * 1024, /* bytes, unpacked */
    TRACY_PROGRAM_NAME_SIZE = 64,
};

enum tracy_reply {
    TRACY_REPLY_SHORT, /* more must come */
    TRACY_REPLY_WELCOME,
    TRACY_REPLY_OTHER_VERSION,
    TRACY_REPLY_USED_UP, /* the program has had its one connection */
    TRACY_REPLY_NONSENSE,
};

struct tracy_welcome {
    size_t bytes; /* that the reply took */
    double tick;  /* in nanoseconds */
    uint64_t first_tick;
    uint64_t pid;
    bool on_demand; /* it records only while connected */
    uint64_t earlier_frames;
    char program[TRACY_PROGRAM_NAME_SIZE];
};

/* The only queries that pipetop makes. The program follows the address without checking it. */
enum tracy_query {
    TRACY_ASK_STRING = 1,
    TRACY_ASK_THREAD_NAME = 2,
    TRACY_ASK_LOCATION = 3,
    TRACY_ASK_PLOT_NAME = 4,
    TRACY_ASK_FRAME_NAME = 5,
    TRACY_ASK_FIBER_NAME = 7,
};

/* Which members are set depends on the role. */
struct tracy_item {
    enum tracy_role role;
    uint32_t thread;
    int64_t time;     /* nanoseconds since the program started; INT64_MIN if it is absurd */
    uint64_t address; /* of a name or a location; in a location, of its name; or a zone's value */
    double value;
    const char *text;
    size_t length;
};

typedef void tracy_listener(void *context, const struct tracy_item *item);

void tracy_write_hello(const struct tracy_version *version, struct strbuf *out);
void tracy_write_query(enum tracy_query query, uint64_t address, struct strbuf *out);
enum tracy_reply tracy_read_reply(const struct tracy_version *version, const uint8_t *bytes,
                                  size_t length, struct tracy_welcome *welcome);

struct tracy_stream *tracy_stream_create(const struct tracy_version *version,
                                         const struct tracy_welcome *welcome,
                                         tracy_listener *listener, void *context);
void tracy_stream_destroy(struct tracy_stream *stream);
/* Returns the bytes taken: 0 if the block is not all there yet, and -1 on failure. */
ssize_t tracy_read_block(struct tracy_stream *stream, const uint8_t *bytes, size_t length,
                         struct error *error);
/* The same for the content of one block. */
bool tracy_read_items(struct tracy_stream *stream, const uint8_t *bytes, size_t length,
                      struct error *error);
