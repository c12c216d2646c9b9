#include "ui/widget/grid.h"

#include "base/text.h"
#include "ui/dashboard/identity.h"

enum {
    SORTED_AHEAD = 8 /* rows beyond the screen, which scrolling gets for free */
};

void grid_init(struct grid *grid, const struct table *table, const struct grid_ops *ops,
               void *context)
{
    static const struct grid_ops plain;

    if (table && table->column_count + GRID_EXTRA_LIMIT > GRID_COLUMN_LIMIT)
        abort();
    *grid = (struct grid){table, ops ? ops : &plain, context};
    grid_sort_by(grid, NULL);
}

void grid_free(struct grid *grid)
{
    listing_free(&grid->listing);
    arena_free(&grid->selection);
    strbuf_free(&grid->names.whole);
    arena_free(&grid->names.arena);
}

void grid_set_rows(struct grid *grid, struct rows rows)
{
    grid->rows = rows;
    grid->stale = true;
}

void grid_unselect(struct grid *grid)
{
    arena_free(&grid->selection);
    grid->selected = NULL;
    grid->cursor = 0;
}

void grid_set_filter(struct grid *grid, const char *filter)
{
    text_copy(grid->filter, sizeof grid->filter, filter);
    if (grid->filter[0])
        grid_unselect(grid);
    grid->stale = true;
}

void grid_sort_by(struct grid *grid, const struct column *column)
{
    const bool is_own =
        column && !grid->ops->rank && text_equal(column->key, grid->table->sort_key);

    column = is_own ? NULL : column;
    grid->ordering = (struct ordering){column, !column && grid->ops->is_usually_reversed};
    grid->stale = true;
}

const struct column *grid_sort_column(const struct grid *grid)
{
    return grid->ordering.column ? grid->ordering.column
                                 : table_column(grid->table, grid->table->sort_key);
}

bool grid_shows(const struct grid *grid, const struct column *column)
{
    const struct grid_column *state = &grid->columns[column - grid->table->columns];

    if (!column->title || (grid->ops->hides && grid->ops->hides(grid, column)))
        return false;
    if (column == grid->ordering.column || state->choice == CHOICE_SHOWN)
        return true;
    return state->choice == CHOICE_USUAL && !column->optional &&
           (state->has_value || !grid->ops->hides_blank || column == grid->table->columns);
}

/* A grid's order with its column looked up, which would otherwise be done for every pair. */
struct order {
    const struct grid *grid;
    struct sorter sorter;
    bool is_usual;
};

static struct order order_of(const struct grid *grid)
{
    const struct ordering ordering = {grid_sort_column(grid), grid->ordering.reversed};

    return (struct order){grid, sorter_of(grid->table, ordering), !grid->ordering.column};
}

static int rank_of(const struct grid *grid, const void *row)
{
    return grid->ops->rank        ? grid->ops->rank(grid, row)
           : grid->table->trouble ? grid->table->trouble(row)
                                  : 0;
}

static int compare(const void *left, const void *right, void *context)
{
    const struct order *order = context;
    const int lead = order->is_usual ? rank_of(order->grid, right) - rank_of(order->grid, left) : 0;

    return lead ? lead : sorter_compare(&order->sorter, left, right);
}

static void sort_part(struct grid *grid, size_t from, size_t to)
{
    struct order order = order_of(grid);

    grid->sorted_from = from;
    grid->sorted_to = to;
    listing_sort_part(&grid->listing, from, to, compare, &order);
}

void grid_sort_all(struct grid *grid)
{
    sort_part(grid, 0, grid->listing.rows.count);
}

/* Where the selected item now is. If it is gone, the cursor stays where it was. */
static size_t find_selected(const struct grid *grid)
{
    const void *const *rows = grid->listing.rows.items;
    const size_t count = grid->listing.rows.count;
    struct order order = order_of(grid);
    size_t found = 0, rank = 0;

    while (found < count && table_compare_identity(grid->table, rows[found], grid->selected) != 0)
        found++;
    if (found == count)
        return grid->cursor < count ? grid->cursor : count - (count > 0);
    if (grid->arranged)
        return found;
    for (size_t i = 0; i < count; i++)
        rank += compare(rows[i], rows[found], &order) < 0;
    return rank;
}

/* Most rows of a long list are equal, and telling them apart by identity would take too long. */
static int compare_for_cut(const void *left, const void *right, void *context)
{
    const struct sorter *sorter = context;
    const int order = sorter_compare_values(sorter, left, right);

    return order ? order : (left > right) - (left < right);
}

static void cut(struct grid *grid)
{
    struct order order = order_of(grid);

    grid->unlisted = order.is_usual ? listing_cut(&grid->listing, GRID_ROW_LIMIT, compare, &order)
                                    : listing_cut(&grid->listing, GRID_ROW_LIMIT, compare_for_cut,
                                                  &order.sorter);
}

static void refresh(struct grid *grid)
{
    if (!grid->stale)
        return;
    grid->stale = false;
    grid->sorted_from = grid->sorted_to = 0;
    listing_fill(&grid->listing, grid->table, grid->rows, grid->filter);
    if (grid->ops->is_limited)
        cut(grid);
    grid->arranged = grid->ops->arrange && grid->ops->arrange(grid);
    grid->cursor = grid->selected ? find_selected(grid) : 0;
}

size_t grid_count(struct grid *grid)
{
    refresh(grid);
    return grid->listing.rows.count;
}

const void *grid_row(struct grid *grid, size_t position)
{
    refresh(grid);
    if (!grid->arranged && (position < grid->sorted_from || position >= grid->sorted_to))
        sort_part(grid, position - size_min(position, SORTED_AHEAD),
                  position + grid->height + SORTED_AHEAD);
    return grid->listing.rows.items[position];
}

const void *grid_selected(struct grid *grid)
{
    return grid_count(grid) > 0 ? grid_row(grid, grid->cursor) : NULL;
}

static void remember(struct grid *grid, const void *row)
{
    struct arena arena = {0};

    grid->selected = row_copy_identity(grid->table, row, &arena);
    arena_free(&grid->selection);
    grid->selection = arena;
}

void grid_select(struct grid *grid, const void *row)
{
    remember(grid, row);
    grid->stale = true;
}

void grid_move(struct grid *grid, long rows)
{
    const long last = (long)grid_count(grid) - 1, wanted = (long)grid->cursor + rows;

    if (last < 0)
        return;
    grid->cursor = (size_t)(wanted < 0 ? 0 : wanted > last ? last : wanted);
    remember(grid, grid_row(grid, grid->cursor));
}
