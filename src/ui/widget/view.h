/*
 * One screenful, with its keys. Views are stacked: the top one is drawn and gets the keys, Esc
 * returns to the one below, and all of them are woken, so that work goes on beneath.
 */
#pragma once

#include "base/waitset.h"
#include "ui/term/canvas.h"
#include "ui/widget/keymap.h"

/* Embed this first in the view's own state. */
struct view {
    const struct view_ops *ops;
    struct player *player; /* for a view of a session; otherwise NULL */
    struct stack *stack;   /* set when it is opened */
};

enum {
    VIEW_KEYMAP_LIMIT = 4
};

/* Only `draw` and `destroy` are required. None may block for long. */
struct view_ops {
    /* Asked in order, and before the keys of the grid and the general ones. */
    const struct keymap *keymaps[VIEW_KEYMAP_LIMIT];

    /* Into a blank area: all of the screen but the footer. Any size down to nothing. */
    void (*draw)(struct view *view, struct area area);
    /* The table that has the focus, or NULL. It gets the keys that move, sort and filter. */
    struct grid *(*grid)(struct view *view);
    void (*wait)(struct view *view, struct waitset *set);
    /* After every wait. Returns whether the screen should be drawn again. */
    bool (*wake)(struct view *view, const struct waitset *set);
    /* Appends lines for the top of the help. */
    void (*describe)(struct view *view, struct strbuf *out);
    /* The same for after the keys. */
    void (*add_notes)(struct view *view, struct strbuf *out);
    /* On SIGUSR1, for the lowest view that has it. */
    void (*save)(struct view *view);
    /* After each picture, with the time that it took on the monotonic clock. */
    void (*drawn)(struct view *view, nanos start, nanos end);
    void (*destroy)(struct view *view);
};

/* Puts `next` on top. The stack owns it from then on. */
void view_open(struct view *view, struct view *next);
/* Closes the view and those above it, once the key or wake-up in progress has been dealt with. */
void view_close(struct view *view);

/* A line in place of the footer, until the next key or for some seconds. */
PRINTF_LIKE(2) void view_notify(struct view *view, const char *format, ...);
PRINTF_LIKE(2) void view_complain(struct view *view, const char *format, ...);
/* One of those, which is printed again when the program has left the screen. */
void view_announce(struct view *view, bool is_failure, const char *text);

/* Any of the functions may be NULL. */
struct question {
    const char *label;
    const char *text;                                      /* to start with; may be NULL */
    void (*changed)(struct view *view, const char *text);  /* as it is typed; "" on Esc */
    void (*answered)(struct view *view, const char *text); /* on Enter */
};

/* Asks for a line of text in the footer. The question is copied. */
void view_ask(struct view *view, const struct question *question);
/* Asks in the footer, and calls `agreed` if the next key is y. */
PRINTF_LIKE(3)
void view_confirm(struct view *view, void (*agreed)(struct view *view), const char *format, ...);
