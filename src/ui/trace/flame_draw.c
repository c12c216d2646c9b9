#include <math.h>
#include <stdio.h>

#include "output/trace/trace_summary.h"
#include "ui/trace/flame.h"

enum {
    TICK_CELLS = 14 /* the least room for a label on the axis */
};

struct painter {
    const struct flame *flame;
    const struct scope_row *marked;
    struct area area; /* of the line at hand */
    size_t line;
    double cell; /* nanoseconds */
};

static double x_of(const struct painter *painter, nanos time)
{
    return (double)(time - painter->flame->from) / painter->cell;
}

/* The cell boundary nearest to a time, kept just outside the area so that it fits an int. */
static int edge_of(const struct painter *painter, nanos time)
{
    return (int)lround(fmax(-1, fmin(x_of(painter, time), painter->area.width + 1)));
}

static nanos time_at(const struct painter *painter, double x)
{
    return painter->flame->from + (nanos)(x * painter->cell);
}

/* By its text, since the indices of names change as a followed trace forgets. */
static enum style hue_of(const char *name)
{
    unsigned hash = 0;

    while (*name)
        hash = hash * 31 + (unsigned char)*name++;
    return STYLE_HUE + hash % (STYLE_HUE_COUNT - 1); /* the last is red, as marked calls are */
}

/* Its first cell is a mark, which parts it from its neighbour where there is no colour. */
static void draw_block(struct area line, int left, int right, enum style style, uint32_t mark,
                       const char *name)
{
    const int from = int_max(left, 0);
    const struct area block = area_part(line, from, 0, right - from, 1);

    draw_fill(block, style | STYLE_REVERSED, ' ');
    draw_char(block, 0, 0, style | STYLE_REVERSED, left < 0 ? U'‹' : mark);
    if (block.width > 2)
        draw_text(block, 1, 0, style | STYLE_REVERSED, name);
}

static void draw_span(const struct painter *painter, uint32_t index, int left, int right)
{
    const struct flame_section *section = flame_section_at(&painter->flame->layout, painter->line);
    const struct span *span = &section->spans->items[index];
    const char *name = trace_name_at(painter->flame->trace, span->name);

    if (flame_span_is_of(section, index, painter->marked))
        draw_block(painter->area, left, right, STYLE_BAD, '*', name);
    else
        draw_block(painter->area, left, right, span->kind == SPAN_WHOLE ? hue_of(name) : STYLE_DIM,
                   U'▏', name);
}

/* Calls that are narrower than a cell: a stroke for one, and a shade for a crowd. */
static void draw_specks(const struct painter *painter, int x, size_t first, size_t end)
{
    enum {
        LOOKED_AT = 256
    };
    const struct flame_section *section = flame_section_at(&painter->flame->layout, painter->line);
    const uint32_t *indices = painter->flame->layout.lines.items[painter->line].spans.items;
    const struct span *span = &section->spans->items[indices[first]];
    enum style style = hue_of(trace_name_at(painter->flame->trace, span->name));

    for (size_t i = first; i < end && i < first + LOOKED_AT; i++)
        if (flame_span_is_of(section, indices[i], painter->marked))
            style = STYLE_BAD;
    draw_char(painter->area, x, 0, style, end - first > 1 ? U'▒' : U'│');
}

/* Two searches a cell, so the cost does not depend on how many calls are in view. */
static void draw_spans(const struct painter *painter)
{
    const struct flame *flame = painter->flame;
    const struct flame_layout *layout = &flame->layout;
    const struct span *spans = flame_section_at(layout, painter->line)->spans->items;
    const uint32_t *indices = layout->lines.items[painter->line].spans.items;
    size_t first = flame_count_started(layout, painter->line, flame->from - 1);

    for (int x = 0; x < painter->area.width;) {
        const size_t under = flame_count_started(layout, painter->line, time_at(painter, x + 0.5));
        const struct span *span = under ? &spans[indices[under - 1]] : NULL;
        const int right = span ? edge_of(painter, span_end(span)) : 0;
        const bool is_block = right > x && (double)span->duration >= painter->cell;
        const int next = is_block ? right : x + 1;
        const size_t end = flame_count_started(layout, painter->line, time_at(painter, next));

        if (is_block)
            draw_span(painter, indices[under - 1], x > 0 || span->start >= flame->from ? x : -1,
                      right);
        /* A wide call that starts late in this cell belongs to the next. */
        const bool spills =
            end > first && (double)spans[indices[end - 1]].duration >= painter->cell;
        if (!is_block && end - spills > first)
            draw_specks(painter, x, first, end - spills);
        first = is_block ? under : end;
        x = next;
    }
}

static void draw_selection(const struct painter *painter, const struct span *call)
{
    const int left = edge_of(painter, call->start);
    const int right = int_max(edge_of(painter, span_end(call)), left + 1);

    draw_block(painter->area, left, right, STYLE_BOLD, right - left > 1 ? '[' : U'◆',
               trace_name_at(painter->flame->trace, call->name));
    if (right - left > 1)
        draw_char(painter->area, right - 1, 0, STYLE_BOLD | STYLE_REVERSED, ']');
}

static void draw_heading(const struct flame *flame, struct area area, const struct track *track)
{
    if (!track) {
        draw_text(area, 0, 0, STYLE_BOLD, "async spans");
        return;
    }
    const char *name = trace_track_name(flame->trace, track);
    const struct trace_process *process = track->process;
    const int x = name ? draw_text(area, 0, 0, STYLE_BOLD, name)
                       : draw_format(area, 0, 0, STYLE_BOLD, "thread %s", track->id);

    draw_format(area, x + 2, 0, STYLE_DIM, "%s%s%s/%s", process->name ? process->name : "",
                process->name ? " " : "", process->id, track->id);
}

/* One, two or five times a power of ten. */
static nanos round_step(double least)
{
    nanos step = 1;

    for (int i = 0; (double)step < least && step < SPAN_TIME_LIMIT / 3; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

static void draw_axis(const struct painter *painter, struct area area)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    const struct flame *flame = painter->flame;
    const nanos from = flame->from - flame->origin, to = from + flame->length;
    const nanos step = round_step(painter->cell * TICK_CELLS);
    size_t unit = 0;
    double scale = 1;

    for (; unit + 1 < COUNT_OF(units) && (double)to >= 1000 * scale; unit++)
        scale *= 1000;

    const int decimals = int_max(0, (int)ceil(log10(scale / (double)step) - 1e-9));
    for (nanos tick = from / step + (from % step > 0); tick <= to / step; tick++) {
        const int x = edge_of(painter, flame->origin + tick * step);
        char label[TIME_TEXT_SIZE];

        snprintf(label, sizeof label, "%.*f %s", decimals, (double)(tick * step) / scale,
                 units[unit]);
        draw_char(area, x, 0, STYLE_DIM, U'▏');
        if (x + 1 + cells_of(label) <= area.width)
            draw_text(area, x + 1, 0, STYLE_DIM, label);
    }
}

/* The cursor stays below the top line. After a jump its thread starts there, if it can. */
static void scroll_to_cursor(struct flame *flame, long height)
{
    const long cursor = (long)flame->cursor, above = height > 1 && cursor > 0;
    const long heading = (long)flame_section_at(&flame->layout, flame->cursor)->heading;
    long top = (long)flame->top;

    if (cursor < top - 1 || cursor > top + height + 1)
        top = cursor - heading < height - 1 ? heading : cursor - height / 2;
    else if (cursor - above < top)
        top = cursor - above;
    else if (cursor >= top + height)
        top = cursor + 1 - height;
    if (top > (long)flame->layout.lines.count - height)
        top = (long)flame->layout.lines.count - height;
    flame->top = top > 0 ? (size_t)top : 0;
}

static void draw_title(const struct flame *flame, struct area area, bool focused)
{
    const size_t section = flame->layout.lines.items[flame->cursor].section;
    char length[TIME_TEXT_SIZE];

    draw_format(area, draw_rule(area, focused ? STYLE_ACCENT : STYLE_DIM, "Flame chart") + 1, 0,
                STYLE_DIM, " %s%s in view, thread %zu of %zu ", flame->pinned ? "newest " : "",
                duration_format(length, (double)flame->length), section + 1,
                flame->layout.sections.count);
}

void flame_draw(struct flame *flame, struct area area, const struct scope_row *marked, bool focused)
{
    struct painter painter = {flame, marked, area};

    if (flame->layout.lines.count == 0 || area.width == 0)
        return;
    painter.cell = (double)flame->length / area.width;
    draw_title(flame, area_take_top(&area, 1), focused);
    draw_axis(&painter, area_take_top(&area, 1));
    flame->height = area.height;
    if (area.height > 0)
        scroll_to_cursor(flame, area.height);

    for (int y = 0; y < area.height && flame->top + (size_t)y < flame->layout.lines.count; y++) {
        painter.line = flame->top + (size_t)y;
        painter.area = area_line(area, y);

        /* The top line always says whose spans follow. */
        const struct flame_section *section = flame_section_at(&flame->layout, painter.line);
        if (painter.line == section->heading || (y == 0 && area.height > 1)) {
            draw_heading(flame, painter.area, section->track);
            continue;
        }
        draw_spans(&painter);
        if (flame->has_call && painter.line == flame->cursor)
            draw_selection(&painter, flame_call(flame));
    }
}
