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

/* What a figure is measured against, to say how unusual it is. */
struct norm {
    double expected;   /* NaN to take it from the values */
    bool falls;        /* it is trouble when it falls, as a rate does, and not when it rises */
    double least_span; /* a departure smaller than this does not fill the chart */
};

/*
 * One line that is low and dim while the values are normal, and rises as they depart from that. All
 * of them say what is normal, and the last are drawn.
 */
void draw_departures(struct area line, enum style style, const double *values, size_t count,
                     struct norm norm);

/* Fills that much of the line with each part in turn, and the rest with dots. */
struct bar_part {
    double percent;
    enum style style;
    uint32_t glyph;
};

void draw_parts(struct area line, const struct bar_part *parts, size_t count);

/* A sparkline with its scale written on the left, which is dim where the values are as usual. */
void draw_plot(struct area area, enum style style, const double *values, size_t count, double top);

enum {
    PLOT_SCALE_WIDTH = 7
};
