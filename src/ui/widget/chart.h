/* Numbers as pictures. A value that is unknown leaves a gap. */
#pragma once

#include "ui/term/canvas.h"

/* Fills that fraction of the area's first line. Anything above zero shows. */
void draw_bar(struct area area, enum style style, double fraction);

/*
 * The last values, one a cell, with the newest at the right edge and as tall as the area. The scale
 * runs from zero, or from the least value if that is negative, to `top` or the greatest value.
 */
void draw_sparkline(struct area area, enum style style, const double *values, size_t count,
                    double top);

/* The same with its scale written on the left. */
void draw_plot(struct area area, enum style style, const double *values, size_t count, double top);

enum {
    PLOT_SCALE_WIDTH = 7
};
