/* What holds items on their way between nodes: a buffer, a queue, a pipe or a socket. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/ring.h"

struct buffer_row {
    const char *name;
    const char *source;
    const char *type;
    double full_frames, frames;
    double age_ms; /* since an item last arrived */
    bool snapshot; /* taken once, at the end of a recording */
    ARRAY(const char *) producers;
    ARRAY(const char *) consumers;
    const char *state; /* one of link_level_names */
    double rate_hz, bytes_per_second;
    double queued_bytes;
};

enum link_unit {
    UNIT_ITEMS, /* they are counted, and the analysis judges the levels from the counts */
    UNIT_BYTES, /* there may be no counts, so the source judges the levels */
};

enum level {
    LEVEL_UNKNOWN,
    LEVEL_EMPTY,
    LEVEL_FLOWING,
    LEVEL_FILLING, /* not full, but its reader does not keep up */
    LEVEL_FULL,
};

extern const char *const link_level_names[]; /* NULL for LEVEL_UNKNOWN */

/* Where a node meets a link. */
struct port {
    struct node *node;
    double backlog;    /* what a reader has yet to take, in the link's unit; NaN if unknown */
    uint64_t progress; /* any number that changes whenever the node moves here */
    bool overrun;      /* a reader of a lossy link was lapped */

    /* Judged with the link's level. */
    bool waits;     /* a writer has no room, or a reader no stock */
    bool is_behind; /* this reader is why the link is full or filling */
};

typedef ARRAY(struct port) port_list;

/* What one reading of a link adds to the one before it. */
struct arrival {
    nanos time, span;
    double amount;
};

/* Kept by analysis/live/backpressure.h. */
struct link_history {
    nanos read_at; /* LONG_AGO before the first reading */
    nanos moved_at;
    double progress;      /* at that reading */
    struct ring arrivals; /* of struct arrival; only while some node has an expected rate */
};

struct link {
    char *name, *type;
    unsigned listed; /* see pipeline_unlist */
    port_list writers, readers;
    struct service *stream; /* a lossy link's messages, one by one; NULL for one that blocks */

    enum link_unit unit;
    double fill, capacity; /* NaN if unknown */
    enum level level;
    double progress; /* all that has been put in, at least: whole laps of a ring can go unseen */
    nanos arrived;   /* when the last item did, by the source's word; LONG_AGO if unknown */
    double rate_hz, bytes_per_second; /* NaN if unknown */

    /* For a source that tells progress from the last item's stamp and slot. */
    nanos last_stamp;
    int last_slot;

    struct link_history history;
};

struct link *link_create(const char *name);
/* Makes every figure unknown. */
void link_clear(struct link *link);
void link_free(void *value);

/* NULL if the node has none there. */
struct port *port_find(const port_list *ports, const struct node *node);

static inline bool link_is_backed_up(const struct link *link)
{
    return link->level >= LEVEL_FILLING;
}
