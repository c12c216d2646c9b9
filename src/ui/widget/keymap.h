/* Tables of keys. Dispatch, the footer, help and the test of the manual all read the same rows. */
#pragma once

#include <stdbool.h>

#include "ui/term/key.h"

struct view;

struct binding {
    int keys[4];      /* the footer shows the first */
    const char *hint; /* a word for the footer, or NULL to stay out of it */
    const char *help; /* NULL shares the line of the binding before it */
    void (*act)(struct view *view);
    void (*act_with)(struct view *view, int argument); /* instead of `act` */
    int argument;
    bool (*applies)(struct view *view); /* NULL for always; otherwise the key passes on */
    unsigned char priority;             /* when the footer is short the highest goes first */
    bool is_unlisted;                   /* it goes without saying, so only the manual has it */
    unsigned char run; /* this many keys from the first on, each adding 1 to the argument; or 0 */
};

struct keymap {
    const char *title;
    const struct binding *bindings;
    size_t count;
};

#define KEYMAP(title_, bindings_)                                                                  \
    {                                                                                              \
        (title_), (bindings_), COUNT_OF(bindings_)                                                 \
    }

/* The binding that takes the key just now, or NULL. */
const struct binding *keymap_find(const struct keymap *keymap, struct view *view, int key);
void binding_act(const struct binding *binding, struct view *view, int key);
/* Appends the names of its keys, with spaces between them. */
void binding_add_names(const struct binding *binding, struct strbuf *out);
