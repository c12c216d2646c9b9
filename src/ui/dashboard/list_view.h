/* A list of a frame's rows, on a screen of its own. */
#pragma once

#include "ui/dashboard/player.h"
#include "ui/widget/grid.h"

struct list_kind {
    const struct table *table;
    const struct grid_ops *grid_ops;
    struct rows (*rows)(const struct frame *frame); /* NULL for the frame's own list of `table` */
    void (*open)(struct view *view, const struct table *table, const void *row); /* may be NULL */
};

extern const struct keymap list_keymap;

struct view *list_view_create(struct player *player, struct list_kind kind);
