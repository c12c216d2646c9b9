/* The panes of the main screen, as one table. A pane's place in it is its number and its key. */
#pragma once

#include "ui/dashboard/cells.h"

enum {
    PANE_LIMIT = 9 /* the digits */
};

/* For a pane that keeps more than a grid: its own struct, which begins with the grid. */
/* Any source but the machine, a bus and a file. */
#define ANY_SERVER "*"

struct pane_ops {
    struct grid *(*create)(struct player *player);
    void (*destroy)(struct grid *grid);
    /* The rest may be NULL. The first two are for a pane that makes its own lines of the rows. */
    size_t (*count_lines)(const struct frame *frame);
    void (*fit)(struct grid *grid, size_t lines);
    const void *(*selected)(struct grid *grid); /* where that may differ from the grid's */
};

/* Only `table` and `weight` are required. */
struct pane_kind {
    const struct table *table; /* of one of the frame's lists */
    int weight;                /* its share of the lines that are to spare */
    const char *remedy;        /* what would feed it; without one it is shown only if it has rows */
    const char *source_type;   /* of the sources that feed it; NULL for none in particular */
    bool on_the_left;          /* of a screen that is wide enough for two columns */
    bool fills;                /* it takes the lines that no pane needs */
    bool keeps_rows;           /* --sort and --filter leave it alone */
    /* Appends to its title. */
    void (*annotate)(const struct grid *grid, struct strbuf *title);
    /* Draws it in one line. A pane that can is shown whole or folded, and is folded first. */
    void (*summarise)(const struct frame *frame, struct area line);
    const struct grid_ops *grid_ops; /* NULL for its columns and then its sparkline, if any */
    const struct pane_ops *ops;      /* instead of `grid_ops` */
};

extern const struct pane_kind pane_kinds[];
extern const size_t pane_count;
