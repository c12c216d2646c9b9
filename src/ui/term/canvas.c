#include "ui/term/canvas.h"

#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

#include "base/text.h"
#include "ui/term/glyph.h"

enum {
    FORMATTED_LIMIT = 2048,
    NO_BREAK_SPACE = 0xa0
};

struct area canvas_reset(struct canvas *canvas, int width, int height)
{
    const size_t count = (size_t)width * (size_t)height;

    if (!canvas->cells || width != canvas->width || height != canvas->height)
        canvas->cells = xreallocarray(canvas->cells, count + 1, sizeof *canvas->cells);
    canvas->width = width;
    canvas->height = height;
    canvas->ascii = !text_locale_is_utf8();
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = (struct cell){' ', STYLE_PLAIN};
    return (struct area){canvas, 0, 0, width, height};
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    *canvas = (struct canvas){0};
}

struct area area_part(struct area area, int x, int y, int width, int height)
{
    const int left = int_clamp(x, 0, area.width), top = int_clamp(y, 0, area.height);

    return (struct area){area.canvas, area.x + left, area.y + top,
                         int_clamp(x + width, left, area.width) - left,
                         int_clamp(y + height, top, area.height) - top};
}

struct area area_take_top(struct area *area, int height)
{
    const struct area strip = area_part(*area, 0, 0, area->width, height);

    area->y += strip.height;
    area->height -= strip.height;
    return strip;
}

struct area area_take_bottom(struct area *area, int height)
{
    const struct area strip = area_part(*area, 0, area->height - height, area->width, height);

    area->height -= strip.height;
    return strip;
}

struct area area_take_left(struct area *area, int width)
{
    const struct area strip = area_part(*area, 0, 0, width, area->height);

    area->x += strip.width;
    area->width -= strip.width;
    return strip;
}

struct area area_take_right(struct area *area, int width)
{
    const struct area strip = area_part(*area, area->width - width, 0, width, area->height);

    area->width -= strip.width;
    return strip;
}

static struct cell *cell_at(struct area area, int x, int y)
{
    return &area.canvas->cells[(area.y + y) * area.canvas->width + area.x + x];
}

/* The place must lie in the area. A wide character that loses one half loses both. */
static void put(struct area area, int x, int y, enum style style, uint32_t character, int width)
{
    struct cell *cell = cell_at(area, x, y);

    if (cell->character == 0)
        cell[-1].character = ' ';
    if (area.x + x + width < area.canvas->width && cell[width].character == 0)
        cell[width].character = ' ';
    cell[0] = (struct cell){character & 0xffffff, (uint8_t)style};
    if (width == 2)
        cell[1] = (struct cell){0, (uint8_t)style};
}

/* Makes the character one that the terminal can be given, and returns its width. */
static int make_safe(const struct canvas *canvas, uint32_t *character)
{
    if (*character >= ' ' && *character <= '~')
        return 1;
    if (*character == NO_BREAK_SPACE) {
        *character = ' ';
        return 1;
    }
    if (canvas->ascii && !text_is_control(*character)) {
        *character = (uint32_t)glyph_ascii(*character);
        return 1;
    }

    const int width = text_is_control(*character) ? -1 : wcwidth((wchar_t)*character);
    if (width < 0)
        *character = '?';
    return width < 0 ? 1 : width;
}

void draw_char(struct area area, int x, int y, enum style style, uint32_t character)
{
    if (x >= 0 && x < area.width && y >= 0 && y < area.height)
        put(area, x, y, style, make_safe(area.canvas, &character) == 1 ? character : '?', 1);
}

void draw_fill(struct area area, enum style style, uint32_t character)
{
    if (make_safe(area.canvas, &character) != 1)
        character = '?';
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            put(area, x, y, style, character, 1);
}

static int draw_span(struct area area, int x, int y, enum style style, const char *text,
                     const char *end)
{
    const bool visible = y >= 0 && y < area.height;
    const int start = x;

    while (text < end) {
        uint32_t character = (unsigned char)*text < 0x80 ? (uint32_t)*text++ : text_decode(&text);
        const int width = make_safe(area.canvas, &character);

        if (x + width > area.width) {
            if (start < area.width)
                draw_char(area, area.width - 1, y, style, U'…');
            return int_max(x, area.width);
        }
        if (visible && x >= 0 && width > 0)
            put(area, x, y, style, character, width);
        x += width;
    }
    return x;
}

int draw_text(struct area area, int x, int y, enum style style, const char *text)
{
    return draw_span(area, x, y, style, text, text + strlen(text));
}

int draw_format(struct area area, int x, int y, enum style style, const char *format, ...)
{
    char text[FORMATTED_LIMIT];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    return draw_text(area, x, y, style, text);
}

int draw_text_right(struct area area, int y, enum style style, const char *text)
{
    const int x = int_max(0, area.width - cells_of(text));

    draw_text(area, x, y, style, text);
    return x;
}

/* Where the first line of the text ends: at a space if there is one, and never at its start. */
static const char *line_end(struct area area, const char *text)
{
    const char *space = NULL, *cursor = text;

    for (int used = 0; *cursor;) {
        const char *here = cursor;
        uint32_t character = text_decode(&cursor);

        if (character == ' ' && here > text)
            space = here;
        used += make_safe(area.canvas, &character);
        if (used > area.width && here > text)
            return space ? space : here;
    }
    return cursor;
}

const char *draw_line_of(struct area area, int y, enum style style, const char *text)
{
    const char *end = line_end(area, text);

    draw_span(area, 0, y, style, text, end);
    return end + strspn(end, " ");
}

int draw_wrapped(struct area area, int y, enum style style, const char *text)
{
    int lines = 0;

    do
        text = draw_line_of(area, y + lines++, style, text);
    while (*text);
    return lines;
}

int draw_rule(struct area area, enum style style, const char *title)
{
    draw_fill(area_line(area, 0), STYLE_DIM, U'─');
    return *title ? draw_format(area, 1, 0, style, " %s ", title) : 1;
}

enum style style_at(struct area area, int x, int y)
{
    const bool inside = x >= 0 && x < area.width && y >= 0 && y < area.height;

    return inside ? (enum style)cell_at(area, x, y)->style : STYLE_PLAIN;
}

void draw_restyle(struct area area, enum style style)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            cell_at(area, x, y)->style = (uint8_t)style;
}

int cells_of(const char *text)
{
    return (int)text_width(text);
}
