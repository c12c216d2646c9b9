/* A line of labelled values, from which the least important are dropped until it fits. */
#pragma once

#include "ui/term/canvas.h"

enum {
    STRIP_LIMIT = 24
};

struct strip {
    struct strip_item {
        const char *label; /* borrowed; may be empty */
        char value[160];
        enum style style;
        int priority; /* the highest goes first */
        bool right;   /* it stands against the right edge */
    } items[STRIP_LIMIT];
    size_t count;
    bool right; /* for the items added from now on */
};

PRINTF_LIKE(5)
void strip_add(struct strip *strip, int priority, const char *label, enum style style,
               const char *format, ...);
/* Text of any length, which is cut to at most that many cells. */
void strip_add_cut(struct strip *strip, int priority, const char *label, enum style style,
                   const char *text, size_t cells);
void strip_draw(struct strip *strip, struct area line);
