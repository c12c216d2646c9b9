/* The panes of the main screen, as one table. A pane's place in it is its number and its key. */
#pragma once

#include "ui/dashboard/cells.h"

enum {
    PANE_LIMIT = 9,          /* the digits */
    IMPORTANCE_LIMIT = 1000, /* of a service, so that trouble ranks above any */
};

/* Any source but the machine, a bus and a file. */
#define ANY_SERVER "*"

/* A row of one of the frame's tables. The machine has a table and no row; nothing has neither. */
struct pick {
    const struct table *table;
    const void *row;
};

/* For a pane that keeps more than a grid: its own struct, which begins with the grid. */
struct pane_ops {
    struct grid *(*create)(struct player *player);
    void (*destroy)(struct grid *grid);
    /* The rest may be NULL. The first two are for a pane that makes its own lines of the rows. */
    size_t (*take_frame)(struct grid *grid, int width); /* returns the lines that it would like */
    void (*fit)(struct grid *grid, size_t lines, bool zoomed);
    struct pick (*selected)(struct grid *grid); /* where that is not simply the grid's row */
};

/* Only `table` and `weight` are required. */
struct pane_kind {
    const struct table *table; /* of one of the frame's lists */
    int weight;                /* its share of the lines that are to spare */
    const char *remedy;        /* what would feed it, for the help */
    const char *source_type;   /* of the sources that feed it; NULL for none in particular */
    const char *title;         /* NULL for its table's */
    const struct table *stands_in_for; /* while that pane is empty, it has its number and place */
    bool keeps_rows;                   /* --sort and --filter leave it alone */
    bool is_whole_or_folded;           /* a part of it would mislead */
    /* Whether it has what the user came for, if it has rows. It then goes on top, and is large. */
    bool (*leads)(const struct frame *frame);
    /* Appends to its title. */
    void (*annotate)(const struct grid *grid, struct strbuf *title);
    /* Writes the gist of it, for when it has one line with that many cells to spare. */
    void (*summarise)(struct grid *grid, int width, struct strbuf *line);
    const struct grid_ops *grid_ops; /* NULL for its columns and then its sparkline, if any */
    const struct pane_ops *ops;      /* instead of `grid_ops` */
};

extern const struct pane_kind pane_kinds[];
extern const size_t pane_count;
