/*
 * The screen as plain memory. Views draw into rectangles of it, with coordinates counted from the
 * rectangle's top left corner. Whatever falls outside is clipped and all text is made safe, so any
 * coordinates and any bytes will do.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/strbuf.h"
#include "ui/term/style.h"

struct cell {
    uint32_t character : 24; /* 0 in the right half of a wide one */
    uint32_t style : 8;
};

struct canvas {
    struct cell *cells; /* row after row */
    int width, height;
    bool ascii;
};

struct area {
    struct canvas *canvas;
    int x, y, width, height;
};

/* Blanks the canvas, at that size, and returns all of it. All zero is an empty canvas. */
struct area canvas_reset(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);

/* As much of that rectangle as lies in the area. */
struct area area_part(struct area area, int x, int y, int width, int height);
/* These cut a strip off the area and return it. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);
struct area area_take_left(struct area *area, int width);
struct area area_take_right(struct area *area, int width);

static inline struct area area_line(struct area area, int y)
{
    return area_part(area, 0, y, area.width, 1);
}

/* For characters that are one cell wide. */
void draw_char(struct area area, int x, int y, enum style style, uint32_t character);
void draw_fill(struct area area, enum style style, uint32_t character);

/* These return the x that follows the text. Text cut by the right edge ends in a mark. */
int draw_text(struct area area, int x, int y, enum style style, const char *text);
PRINTF_LIKE(5)
int draw_format(struct area area, int x, int y, enum style style, const char *format, ...);
/* Against the right edge. Returns the x at which it starts. */
int draw_text_right(struct area area, int y, enum style style, const char *text);
/* As many whole words as fit on the line. Returns the rest. */
const char *draw_line_of(struct area area, int y, enum style style, const char *text);
/* Breaks lines between words. Returns the lines that the text needs, whether or not they fit. */
int draw_wrapped(struct area area, int y, enum style style, const char *text);
/* A line across the top of the area with a title in it. Returns the x that follows the title. */
int draw_rule(struct area area, enum style style, const char *title);

/* STYLE_PLAIN outside the area. */
enum style style_at(struct area area, int x, int y);
/* Changes the style of what is already there. */
void draw_restyle(struct area area, enum style style);

/* text_width, as a coordinate. */
int cells_of(const char *text);
