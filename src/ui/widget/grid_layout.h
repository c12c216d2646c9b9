/* Shares the width of a grid out among its columns. */
#pragma once

#include "ui/widget/grid.h"

struct slot {
    const struct column *column; /* NULL for an extra */
    const struct grid_extra *extra;
    int x, width;
    int least, wanted; /* widths */
    int priority;
};

struct grid_layout {
    struct slot slots[GRID_COLUMN_LIMIT];
    size_t count;
};

/* The first cell of a line is a margin, and one is left after each column for the sort mark. */
void grid_lay_out(const struct grid *grid, int width, struct grid_layout *layout);
