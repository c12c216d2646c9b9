/* The keys that move in a table, sort it and filter it. */
#include <limits.h>

#include "ui/widget/grid.h"

static struct grid *grid_of(struct view *view)
{
    return view->ops->grid(view);
}

static void move(struct view *view, int rows)
{
    grid_move(grid_of(view), rows);
}

static void turn_page(struct view *view, int direction)
{
    struct grid *grid = grid_of(view);
    const long rows = direction * (long)(grid->height ? grid->height : 1);

    grid->top = (long)grid->top + rows > 0 ? (size_t)((long)grid->top + rows) : 0;
    grid_move(grid, rows);
}

static void go_to_top(struct view *view)
{
    grid_unselect(grid_of(view));
}

/* Passes over the columns that are hidden, but not those that merely lack the room. */
static void shift_sort(struct view *view, int direction)
{
    struct grid *grid = grid_of(view);
    const struct column *current = grid_sort_column(grid);
    const long count = (long)grid->table->column_count;
    long index = current ? current - grid->table->columns : direction > 0 ? -1 : 0;

    for (long tried = 0; tried < count; tried++) {
        index = (index + direction + count) % count;

        const struct column *column = &grid->table->columns[index];
        if (grid_shows(grid, column)) {
            grid_sort_by(grid, column);
            return;
        }
    }
}

static void reverse(struct view *view)
{
    struct grid *grid = grid_of(view);

    if (grid->ops->rank && !grid->ordering.column)
        grid_sort_by(grid, grid_sort_column(grid) ? grid_sort_column(grid) : grid->table->columns);
    grid->ordering.reversed = !grid->ordering.reversed;
    grid->stale = true;
}

static bool has_chosen_order(struct view *view)
{
    return grid_of(view)->ordering.column != NULL;
}

static void restore_order(struct view *view)
{
    grid_sort_by(grid_of(view), NULL);
}

static void filter_by(struct view *view, const char *text)
{
    if (grid_of(view))
        grid_set_filter(grid_of(view), text);
}

static void ask_for_filter(struct view *view)
{
    view_ask(view, &(struct question){"Filter", grid_of(view)->filter, .changed = filter_by});
}

static bool is_filtered(struct view *view)
{
    return grid_of(view)->filter[0] != '\0';
}

static void clear_filter(struct view *view)
{
    filter_by(view, NULL);
}

static const struct binding bindings[] = {
    {{K_UP, 'k'}, NULL, "select a row", .act_with = move, -1},
    {{K_DOWN, 'j'}, .act_with = move, 1},
    {{K_PAGE_UP}, NULL, "a page up, or down", .act_with = turn_page, -1},
    {{K_PAGE_DOWN}, .act_with = turn_page, 1},
    {{K_HOME}, NULL, "the first row, or the last", go_to_top},
    {{K_END}, .act_with = move, INT_MAX / 2},
    {{'<'}, NULL, "sort by another column", .act_with = shift_sort, -1},
    {{'>', K_F6}, "sort", .act_with = shift_sort, 1, .priority = 6},
    {{'I', 'R'}, NULL, "reverse the order", reverse},
    {{'o'}, NULL, "the usual order again", restore_order, .applies = has_chosen_order},
    {{'/', '\\', K_F4}, "filter", "filter as you type", ask_for_filter, .priority = 3},
    {{K_ESCAPE}, "unfilter", "drop the filter", clear_filter, .applies = is_filtered, 1},
};

const struct keymap grid_keymap = KEYMAP("Tables", bindings);
