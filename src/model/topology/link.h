/* What holds items on their way between nodes: a buffer, a queue, a pipe or a socket. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/ring.h"

struct backlog_row {
    const char *name; /* of a consumer */
    double frames, held_frames;
};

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
    double out_hz, out_bytes_per_second;
    bool is_lower_bound;                  /* the rates are */
    double fill_min, fill_mean, fill_max; /* over the window */
    double full_in_ms;
    double old_ms; /* the age of the figures, if they are overdue */
    ARRAY(struct backlog_row) backlogs;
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
    /*
     * In the link's unit; NaN if unknown. What a reader has yet to finish with, or what a writer
     * has done its part of while the other writers have not.
     */
    double backlog;
    uint64_t progress; /* any number that changes whenever the node moves here */
    nanos read_at;     /* when a reader of a lossy link was last seen to move; 0 for never */
    bool overrun;      /* a reader of a lossy link was lapped */
    double held;       /* of a reader's backlog, what it has taken besides the item it works on */

    /* Judged with the link's level. */
    bool waits;     /* a writer has no room, or a reader no stock */
    bool is_behind; /* this reader is why the link is full or filling */
};

typedef ARRAY(struct port) port_list;

/* When the system ends itself on account of a link. Each is 0 for never. */
struct watchdog {
    double fill; /* in the link's unit */
    nanos silence;
};

/* About a second of a link's readings. */
struct flow_step {
    nanos time;    /* of the last of them */
    float seconds; /* since the step before */
    float span;    /* in seconds, from the last arrival before the step to the last in it; or 0 */
    float put, taken;
    float least_queue, least_for; /* the latter in seconds, from that reading to `time` */
    float least_fill, most_fill, fill_sum;
    uint16_t readings;
    bool is_unusual; /* the link was in trouble, so the step does not teach what is usual */
};

/* How large something gets in healthy running: a pause, or a queue. */
struct habit {
    double usual;
    double odd; /* the last that was far larger, which becomes usual if it is repeated */
};

enum {
    LAPLESS_BITS = 16
};

struct link_history {
    /* Kept by analysis/live/flow/flow.h. */
    nanos read_at;         /* LONG_AGO before the first reading */
    nanos moved_at;        /* the last arrival; the first reading while none is known */
    double progress, fill; /* at that reading */
    bool has_moved;        /* between the last two readings */
    uint64_t moves;        /* the readings of which that was so */
    struct ring steps;     /* of struct flow_step */
    double lapless_bits;   /* the evidence, since the last long stride, that no lap went unseen */
    double out_hz;         /* NaN if unknown */

    /* Kept by analysis/live/flow/usual_flow.h. Rates are in the link's unit, a second. */
    struct habit pause; /* in seconds */
    double flowed, flowed_seconds;
    bool flowed_unseen;             /* the last arrival may have hidden whole laps */
    double usual_rate, recent_rate; /* 0 and NaN while they cannot be compared */
    nanos low_since;                /* 0 unless the recent rate is far below the usual one */

    /* Kept by analysis/live/flow/growth.h. */
    struct habit swell;
    double peak;   /* of the queue, since it was last short */
    double growth; /* of the queue, a second; 0 unless it grows */
    nanos growing_since;

    /* Kept by analysis/live/flow/backpressure.h. */
    nanos stocked_at;     /* when it last held or received anything */
    nanos full_at;        /* when it last kept its writers waiting */
    unsigned roomy_moves; /* in a row, with room for exactly one more item */
};

struct link {
    char *name, *type;
    unsigned listed; /* see pipeline_unlist */
    port_list writers, readers;
    struct service *stream; /* a lossy link's messages, one by one; NULL for one that blocks */

    bool is_wait; /* it holds nothing: its writer waits for its readers to end */

    /* By a service's metrics: see analysis/live/flow/load.h. One with no reader only counts. */
    bool is_reported;
    const char *items; /* a plural */

    enum link_unit unit;
    double fill, capacity; /* NaN if unknown */
    enum level level;
    double progress;   /* all that has been put in, at least; NaN if unknown */
    nanos arrived;     /* when the last item did, by the source's word; LONG_AGO if unknown */
    bool wraps;        /* `progress` comes from a slot's number, which says nothing of whole laps */
    double item_bytes; /* NaN if unknown */
    double rate_hz, bytes_per_second; /* NaN if unknown; the analysis measures those of items */
    struct watchdog watchdog;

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

/* How long until it holds that much; NaN unless it is filling at a known rate. */
double link_seconds_to(const struct link *link, double fill);

/* Whether whole laps of it may have gone unseen lately, so that its rates are lower bounds. */
static inline bool link_may_lap(const struct link *link)
{
    return link->wraps && link->history.lapless_bits < LAPLESS_BITS;
}

/* Whether anything is known to have been put in, before pipetop attached or since. */
static inline bool link_has_flowed(const struct link *link)
{
    return link->history.moves > 0 || link->arrived != LONG_AGO;
}

/* How long nothing had been put in, at the last reading. */
static inline nanos link_silence(const struct link *link)
{
    return link->history.read_at - link->history.moved_at;
}

static inline bool link_is_backed_up(const struct link *link)
{
    return link->level >= LEVEL_FILLING;
}
