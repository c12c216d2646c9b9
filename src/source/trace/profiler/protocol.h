/* What a kind of profiler gives profiler.c. None of it touches a socket. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/strbuf.h"
#include "model/trace/trace.h"

enum greeting {
    GREETING_SHORT, /* more must come */
    GREETING_GOOD,
    GREETING_OTHER_VERSION,
    GREETING_REFUSED,
};

/* Embed this first in what a protocol keeps for one connection. */
struct feed {
    bool is_owed_names;
    bool has_ended; /* the program has said goodbye */
    bool has_crashed;
};

struct protocol {
    const char *scheme;
    int port;
    const char *silence; /* why an open port may say nothing */

    /* Writes the first words in that version, counted from 0. Fails after the last. */
    bool (*hail)(size_t version, struct strbuf *out, struct error *error);
    enum greeting (*greet)(size_t version, const struct strbuf *in, struct error *error);
    /* After a good greeting, which it takes from `in`. It borrows `out` for its queries. */
    struct feed *(*open)(size_t version, struct strbuf *in, struct strbuf *out,
                         struct trace *trace);
    /* Reads one block or frame. Returns the bytes taken: 0 if it is not whole, -1 on failure. */
    ssize_t (*read)(struct feed *feed, const uint8_t *bytes, size_t length, struct error *error);
    /* `trace` is the feed's own, or a fresh copy of it. May be NULL. */
    void (*add_open_spans)(const struct feed *feed, struct trace *trace);
    void (*close)(struct feed *feed);
};

extern const struct protocol puffin_protocol, tracy_protocol;
