#include <stdio.h>

#include "ui/widget/grid_layout.h"

/* A path that is too long loses its middle, since its start tells whose it is. */
static void draw_path_start(struct grid_cell *cell)
{
    const char *path = column_text(cell->column, cell->row);
    const int kept = cell->area.width * 2 / 5;

    if (path && strlen(path) > (size_t)cell->area.width && cells_of(path) > cell->area.width) {
        draw_text(area_part(cell->area, 0, 0, kept + 1, 1), 0, 0, cell->style, path);
        area_take_left(&cell->area, kept);
    }
}

void grid_draw_cell(struct grid_cell cell)
{
    static struct strbuf text; /* kept, since this runs for every cell of every frame */

    strbuf_clear(&text);
    if (cell.column->type == COLUMN_PATH)
        draw_path_start(&cell);

    const int used = (int)column_show(cell.column, cell.row, (size_t)cell.area.width, &text);
    draw_text(cell.area, column_is_numeric(cell.column) ? cell.area.width - used : 0, 0, cell.style,
              strbuf_text(&text));
}

static size_t visible_end(struct grid *grid)
{
    const size_t count = grid_count(grid);

    return grid->top + grid->height < count ? grid->top + grid->height : count;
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

static void measure(struct grid *grid, const void *row)
{
    for (size_t i = 0; i < grid->table->column_count && i < GRID_COLUMN_LIMIT; i++) {
        const struct column *column = &grid->table->columns[i];
        int *widest = &grid->text_widths[i];

        if (*widest >= column->widest)
            continue;

        const char *text = column_text(column, row);
        if (text && strlen(text) > (size_t)*widest)
            *widest = int_clamp(cells_of(text), *widest, column->widest);
        else if (column->type != COLUMN_TEXT && column->type != COLUMN_PATH && !text)
            *widest = column->widest;
    }
}

static void draw_titles(const struct grid *grid, const struct grid_layout *layout, struct area line)
{
    const struct column *sorted = grid_sort_column(grid);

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

    for (size_t i = 0; i < layout->count; i++) {
        const struct slot *slot = &layout->slots[i];
        const struct grid_cell cell = {area_part(line, slot->x, 0, slot->width, 1),
                                       area_part(line, slot->x + slot->width, 0, 1, 1),
                                       slot->column,
                                       row,
                                       position,
                                       STYLE_PLAIN};

        if (slot->extra)
            slot->extra->draw(grid, cell.area, row);
        else if (grid->ops->draw_cell)
            grid->ops->draw_cell(grid, cell);
        else
            grid_draw_cell(cell);
    }
}

/* Pictures are left as they are: reversed, a bar would say the opposite. */
static void draw_cursor(const struct grid_layout *layout, struct area line)
{
    int from = 0;

    for (size_t i = 0; i < layout->count; i++) {
        const struct slot *slot = &layout->slots[i];

        if (slot->extra) {
            draw_restyle(area_part(line, from, 0, slot->x - from, 1), STYLE_REVERSED);
            from = slot->x + slot->width;
        }
    }
    draw_restyle(area_part(line, from, 0, line.width, 1), STYLE_REVERSED);
}

void grid_draw(struct grid *grid, struct area area, bool focused)
{
    const struct area titles = area_take_top(&area, area.height > 1);
    struct grid_layout layout;

    grid->height = (size_t)area.height;
    scroll_to_cursor(grid);
    for (size_t i = grid->top; i < visible_end(grid); i++)
        measure(grid, grid_row(grid, i));
    grid_lay_out(grid, area.width, &layout);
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
    char count[80];

    grid_draw(grid, area, focused);
    if (grid->filter[0])
        x = draw_format(rule, x + 1, 0, STYLE_WARNING, " filter: %s ", grid->filter);
    if (grid_count(grid) <= grid->height)
        return;
    snprintf(count, sizeof count, " %zu-%zu of %zu ", grid->top + 1, visible_end(grid),
             grid_count(grid));
    if (x + cells_of(count) < rule.width)
        draw_text(rule, rule.width - cells_of(count) - 1, 0, STYLE_DIM, count);
}
