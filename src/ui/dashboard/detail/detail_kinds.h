/* What the detail of each kind of row shows. */
#pragma once

#include "ui/dashboard/cells.h"
#include "ui/widget/facts.h"

enum {
    DETAIL_PLOT_LIMIT = 3
};

struct detail_kind {
    const struct table *table;
    const char *noun;
    /* NULL lists the row's columns. */
    void (*describe)(struct facts *facts, const struct frame *frame, const void *row);
    struct detail_plot {
        const char *title;
        const char *key;
        double top; /* the least that the scale reaches */
    } plots[DETAIL_PLOT_LIMIT];

    const struct table *inner; /* NULL for none */
    const struct grid_ops *inner_ops;
};

/* The grid of a detail's inner table. Its context is the player. */
struct inner_grid {
    struct grid grid;
    struct trail trail; /* as far as the row that holds the table */
};

/* A table without a kind of its own gets a plain one, in the arena. */
const struct detail_kind *detail_kind_of(const struct table *table, struct arena *arena);
/* The trail that goes on to one of the grid's rows. */
struct trail inner_trail(const struct inner_grid *inner, const void *row);
