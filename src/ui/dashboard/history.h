/* The frames before the one on screen, which sparklines and plots are read from. */
#pragma once

#include "monitor/session/session.h"
#include "output/table/table.h"

enum {
    HISTORY_LENGTH = 240, /* frames, and so the cells of the widest plot */
    TRAIL_LENGTH = 3,
};

struct history {
    struct session *session;
    const struct clock *clock;
    const struct frame *present; /* borrowed */
    size_t index;                /* of the present frame */
    struct past_frame {
        const struct frame *frame; /* NULL if it could not be had */
        size_t number;             /* its index plus one; 0 in a free slot */
    } past[HISTORY_LENGTH];
    size_t bytes;
    nanos spent;     /* on loading frames for the picture being drawn */
    bool incomplete; /* that took too long, so the picture is worth drawing again */
};

/* The way from a frame down to one number: tables, each inside the one before, and a column. */
struct trail {
    struct {
        const struct table *table;
        const void *row; /* has the identity that is wanted, where the table is a list */
    } steps[TRAIL_LENGTH];
    const struct column *column;
};

void history_move(struct history *history, const struct frame *present, size_t index);
/* Fills `values` so that the present is last; NaN where unknown. At most HISTORY_LENGTH. */
void history_read(struct history *history, const struct trail *trail, double *values, size_t count);
/* The seconds from the oldest of that many frames to the present. */
double history_span(const struct history *history, size_t count);
void history_free(struct history *history);
