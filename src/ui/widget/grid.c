#include "ui/widget/grid.h"

#include "base/text.h"
#include "ui/dashboard/identity.h"

#define SCATTER 2654435761U /* spreads neighbouring numbers apart */

enum {
    SORTED_AHEAD = 8, /* rows beyond the screen, which scrolling gets for free */
    PIVOT_SAMPLES = 8,
};

void grid_init(struct grid *grid, const struct table *table, const struct grid_ops *ops,
               void *context)
{
    static const struct grid_ops plain;

    *grid = (struct grid){table, ops ? ops : &plain, context, .stale = true};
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

    grid->ordering = (struct ordering){.column = is_own ? NULL : column};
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
    struct ordering ordering;
    bool is_usual;
};

static struct order order_of(const struct grid *grid)
{
    return (struct order){
        grid, {grid_sort_column(grid), grid->ordering.reversed}, !grid->ordering.column};
}

static int rank_of(const struct grid *grid, const void *row)
{
    return grid->ops->rank        ? grid->ops->rank(grid, row)
           : grid->table->trouble ? grid->table->trouble(row)
                                  : 0;
}

static int compare(const struct order *order, const void *left, const void *right)
{
    const struct grid *grid = order->grid;
    const int lead = order->is_usual ? rank_of(grid, right) - rank_of(grid, left) : 0;

    return lead ? lead : ordering_compare(grid->table, order->ordering, left, right);
}

static void swap(const void **rows, size_t a, size_t b)
{
    const void *row = rows[a];

    rows[a] = rows[b];
    rows[b] = row;
}

/* When only the first few rows are wanted, a low pivot rules most of the others out at once. */
static size_t choose_pivot(const struct grid *grid, const struct order *order, size_t from,
                           size_t to)
{
    const void **rows = grid->listing.rows.items;
    const size_t count = to - from;
    const size_t samples = grid->sorted_to - from < count / PIVOT_SAMPLES ? PIVOT_SAMPLES : 1;
    size_t pivot = to;

    for (size_t i = 0; i < samples; i++) {
        const size_t sample = from + ((to + i) * SCATTER >> 8) % count;

        if (pivot == to || compare(order, rows[sample], rows[pivot]) < 0)
            pivot = sample;
    }
    return pivot;
}

/* Splits [from, to) around one of its rows, and returns where that row belongs. */
static size_t partition(const struct grid *grid, size_t from, size_t to)
{
    const void **rows = grid->listing.rows.items;
    const struct order order = order_of(grid);
    size_t low = from + 1, high = to - 1;

    swap(rows, from, choose_pivot(grid, &order, from, to));
    for (;;) {
        while (low <= high && compare(&order, rows[low], rows[from]) < 0)
            low++;
        while (low <= high && compare(&order, rows[high], rows[from]) > 0)
            high--;
        if (low >= high)
            break;
        swap(rows, low++, high--);
    }
    swap(rows, from, high);
    return high;
}

/* Quicksort that leaves alone every part outside the grid's sorted range. */
static void sort_part(const struct grid *grid, size_t from, size_t to)
{
    while (from + 1 < to && from < grid->sorted_to && to > grid->sorted_from) {
        const size_t middle = partition(grid, from, to);

        sort_part(grid, from, middle);
        from = middle + 1;
    }
}

void grid_sort_all(struct grid *grid)
{
    grid->sorted_from = 0;
    grid->sorted_to = grid->listing.rows.count;
    sort_part(grid, 0, grid->sorted_to);
}

/* Where the selected item now is. If it is gone, the cursor stays where it was. */
static size_t find_selected(const struct grid *grid)
{
    const void *const *rows = grid->listing.rows.items;
    const size_t count = grid->listing.rows.count;
    const struct order order = order_of(grid);
    size_t found = 0, rank = 0;

    while (found < count && table_compare_identity(grid->table, rows[found], grid->selected) != 0)
        found++;
    if (found == count)
        return grid->cursor < count ? grid->cursor : count - (count > 0);
    if (grid->arranged)
        return found;
    for (size_t i = 0; i < count; i++)
        rank += compare(&order, rows[i], rows[found]) < 0;
    return rank;
}

static void refresh(struct grid *grid)
{
    if (!grid->stale)
        return;
    grid->stale = false;
    grid->sorted_from = grid->sorted_to = 0;
    listing_fill(&grid->listing, grid->table, grid->rows, grid->filter);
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
    if (!grid->arranged && (position < grid->sorted_from || position >= grid->sorted_to)) {
        grid->sorted_from = position > SORTED_AHEAD ? position - SORTED_AHEAD : 0;
        grid->sorted_to = position + grid->height + SORTED_AHEAD;
        sort_part(grid, 0, grid->listing.rows.count);
    }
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
