#include <stdio.h>

#include "base/short_names.h"
#include "base/text.h"
#include "ui/widget/grid_layout.h"

enum {
    FEW_ROWS = 128 /* the names of this many are all kept apart, on screen or not */
};

void grid_draw_cell(struct grid_cell cell)
{
    static struct strbuf text; /* kept, since this runs for every cell of every frame */
    const size_t cells = (size_t)cell.area.width;

    strbuf_clear(&text);

    const int used = (int)(cell.text ? text_add_cut(&text, cell.text, cells)
                                     : column_show(cell.column, cell.row, cells, &text));
    draw_text(cell.area, column_is_numeric(cell.column) ? cell.area.width - used : 0, 0, cell.style,
              strbuf_text(&text));
}

static size_t visible_end(struct grid *grid)
{
    return size_min(grid->top + grid->height, grid_count(grid));
}

static void scroll_to_cursor(struct grid *grid)
{
    const size_t count = grid_count(grid);

    if (grid->top + grid->height > count)
        grid->top = count > grid->height ? count - grid->height : 0;
    if (grid->cursor >= grid->top + grid->height)
        grid->top = grid->cursor + 1 - grid->height;
    if (grid->cursor < grid->top)
        grid->top = grid->cursor;
}

/* A count of mishaps that stands at zero is no news. */
static bool has_value(const struct column *column, const void *row)
{
    if (column->type == COLUMN_FLAG)
        return *(const bool *)column_field(column, row);
    return !column_is_unknown(column, row) &&
           !(column->counts_mishaps && column_number(column, row) == 0);
}

static void measure(struct grid *grid, const void *row)
{
    for (size_t i = 0; i < grid->table->column_count; i++) {
        const struct column *column = &grid->table->columns[i];
        int *widest = &grid->columns[i].text_width;

        if (grid->ops->hides_blank && column->title && !grid->columns[i].has_value)
            grid->columns[i].has_value = has_value(column, row);
        if (*widest >= column->widest)
            continue;

        const char *text = column_text(column, row);
        if (text && strlen(text) > (size_t)*widest)
            *widest = int_clamp(cells_of(text), *widest, column->widest);
        else if (column->type != COLUMN_TEXT && column->type != COLUMN_PATH && !text)
            *widest = column->widest;
    }
}

static bool has_names(const struct slot *slot)
{
    return slot->column && slot->column->widest && column_is_name(slot->column);
}

static const char **list_names(struct grid *grid, const struct slot *slot, size_t count)
{
    const char **texts = arena_alloc(&grid->names.arena, (count + 1) * sizeof *texts);

    for (size_t i = 0; i < count; i++)
        texts[i] = arena_strdup(&grid->names.arena,
                                column_text(slot->column, grid_row(grid, grid->names.first + i)));
    names_shorten(texts, count, (size_t)slot->width, &grid->names.arena);
    return texts;
}

/* Names and widths seldom change, so the short forms are kept until they do. */
static void shorten_names(struct grid *grid, const struct grid_layout *layout)
{
    struct grid_names *names = &grid->names;
    const bool has_few = grid_count(grid) <= FEW_ROWS;
    const size_t first = has_few ? 0 : grid->top,
                 end = has_few ? grid_count(grid) : visible_end(grid);
    struct strbuf whole = {0};

    strbuf_format(&whole, "%zu", first);
    for (const struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
        strbuf_format(&whole, ",%d", has_names(slot) ? slot->width : 0);
        for (size_t i = first; has_names(slot) && i < end; i++) {
            const char *text = column_text(slot->column, grid_row(grid, i));

            strbuf_add_char(&whole, '\n');
            strbuf_add_text(&whole, text ? text : "");
        }
    }
    if (strcmp(whole.data, strbuf_text(&names->whole)) == 0) {
        strbuf_free(&whole);
        return;
    }
    strbuf_free(&names->whole);
    arena_free(&names->arena);
    *names = (struct grid_names){whole, .first = first};
    for (size_t i = 0; i < layout->count; i++)
        if (has_names(&layout->slots[i]))
            names->texts[i] = list_names(grid, &layout->slots[i], end - first);
}

/* Where rows are ranked, their names only break ties. */
static const struct column *marked_column(const struct grid *grid)
{
    const struct column *sorted = grid_sort_column(grid);

    return sorted && grid->ops->rank && !grid->ordering.column && !column_is_numeric(sorted)
               ? NULL
               : sorted;
}

static void draw_titles(const struct grid *grid, const struct grid_layout *layout, struct area line)
{
    const struct column *sorted = marked_column(grid);

    for (size_t i = 0; i < layout->count; i++) {
        const struct slot *slot = &layout->slots[i];
        const struct column *column = slot->column;
        const char *title = column ? column->title : slot->extra->title;
        const struct area cell = area_part(line, slot->x, 0, slot->width, 1);
        const bool numeric = column && column_is_numeric(column);
        const bool is_sorted = column && column == sorted;
        const int end = draw_text(cell, numeric ? int_max(0, cell.width - cells_of(title)) : 0, 0,
                                  is_sorted ? STYLE_ACCENT : STYLE_BOLD, title);

        if (is_sorted)
            draw_char(line, slot->x + end, 0, STYLE_ACCENT,
                      (numeric && !column->identity) != grid->ordering.reversed ? U'▼' : U'▲');
    }
}

static void draw_row(struct grid *grid, const struct grid_layout *layout, struct area line,
                     size_t position)
{
    const void *row = grid_row(grid, position);

    grid->drawing = position;
    for (size_t i = 0; i < layout->count; i++) {
        const struct slot *slot = &layout->slots[i];
        const struct grid_cell cell = {
            area_part(line, slot->x, 0, slot->width, 1),
            area_part(line, slot->x + slot->width, 0, 1, 1),
            slot->column,
            row,
            position,
            STYLE_PLAIN,
            grid->names.texts[i] ? grid->names.texts[i][position - grid->names.first] : NULL};

        if (slot->extra)
            slot->extra->draw(grid, cell.area, row);
        else if (grid->ops->draw_cell)
            grid->ops->draw_cell(grid, cell);
        else
            grid_draw_cell(cell);
    }
}

/* The cursor takes the colour of its row's name, which it would otherwise hide. */
static enum style cursor_style(const struct grid_layout *layout, struct area line)
{
    for (size_t i = 0; i < layout->count; i++) {
        const struct slot *slot = &layout->slots[i];

        if (slot->column && !column_is_numeric(slot->column)) {
            const enum style style = style_at(line, slot->x, 0);

            return (style == STYLE_BAD || style == STYLE_WARNING ? style : STYLE_PLAIN) |
                   STYLE_REVERSED;
        }
    }
    return STYLE_REVERSED;
}

/* It ends before the first picture: reversed, a bar would say the opposite. */
static void draw_cursor(const struct grid_layout *layout, struct area line)
{
    int end = line.width;

    for (size_t i = layout->count; i-- > 0;)
        end = layout->slots[i].extra ? layout->slots[i].x - 1 : end;
    draw_restyle(area_part(line, 0, 0, end, 1), cursor_style(layout, line));
}

void grid_draw(struct grid *grid, struct area area, bool focused)
{
    const struct area titles = area_take_top(&area, area.height > 1);
    struct grid_layout layout;

    grid->height = (size_t)area.height;
    scroll_to_cursor(grid);
    /* An age or a forecast passes, and its column with it. */
    for (size_t i = 0; i < grid->table->column_count; i++)
        grid->columns[i].has_value &= grid->table->columns[i].type != COLUMN_SPAN;
    for (size_t i = grid->top; i < visible_end(grid); i++)
        measure(grid, grid_row(grid, i));
    grid_lay_out(grid, area.width, &layout);
    shorten_names(grid, &layout);
    draw_titles(grid, &layout, titles);
    for (size_t i = grid->top; i < visible_end(grid); i++) {
        const struct area line = area_line(area, (int)(i - grid->top));

        draw_row(grid, &layout, line, i);
        if (focused && i == grid->cursor)
            draw_cursor(&layout, line);
    }
    if (grid_count(grid) == 0 && grid->filter[0])
        draw_text(area, 1, 0, STYLE_DIM, "Nothing matches the filter.");
    else if (grid_count(grid) == 0 && grid->ops->when_empty)
        draw_text(area, 1, 0, STYLE_DIM, grid->ops->when_empty);
}

void grid_draw_titled(struct grid *grid, struct area area, const char *title, bool focused)
{
    const struct area rule = area_take_top(&area, area.height > 2);
    int x = draw_rule(rule, focused ? STYLE_ACCENT : STYLE_BOLD, title);
    char count[128], more[48] = "";

    grid_draw(grid, area, focused);
    if (grid->filter[0])
        x = draw_format(rule, x + 1, 0, STYLE_WARNING, " filter: %s ", grid->filter);
    if (grid_count(grid) <= grid->height)
        return;
    if (grid->unlisted > 0)
        snprintf(more, sizeof more, "; filter for %zu more", grid->unlisted);
    snprintf(count, sizeof count, " %zu-%zu of %zu%s ", grid->top + 1, visible_end(grid),
             grid_count(grid), more);
    if (x + cells_of(count) < rule.width || grid->unlisted > 0)
        draw_text(rule, int_max(0, rule.width - cells_of(count) - 1), 0,
                  grid->unlisted > 0 ? STYLE_WARNING : STYLE_DIM, count);
}
