#include "output/table/listing.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

#define SCATTER 2654435761U /* spreads neighbouring numbers apart */

enum {
    ROWS_PER_SAMPLE = 32,
    FEWEST_SAMPLES = 4,
};

static bool column_matches(const struct column *column, const void *row, const char *filter)
{
    char number[NUMBER_TEXT_SIZE];

    if (column->type == COLUMN_LIST) {
        const struct rows rows = column_rows(column, row);

        for (size_t i = 0; i < rows.count; i++)
            if (row_matches(column->table, table_row(column->table, rows, i), filter))
                return true;
    }
    if (!column->title)
        return false;
    if (column->type <= COLUMN_PATH || column->type == COLUMN_ENUM)
        return text_contains(column_text(column, row), filter);
    if (column->type != COLUMN_INT || !column->identity || column_is_unknown(column, row))
        return false;
    number_print(number, column_number(column, row), 0);
    return text_contains(number, filter);
}

bool row_matches(const struct table *table, const void *row, const char *filter)
{
    if (!filter || !*filter)
        return true;
    for (size_t i = 0; i < table->column_count; i++)
        if (column_matches(&table->columns[i], row, filter))
            return true;
    return false;
}

void listing_fill(struct listing *listing, const struct table *table, struct rows rows,
                  const char *filter)
{
    listing->table = table;
    listing->rows.count = 0;
    array_reserve(&listing->rows, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        if (row_matches(table, table_row(table, rows, i), filter))
            *array_push(&listing->rows) = table_row(table, rows, i);
}

struct sorter sorter_of(const struct table *table, struct ordering ordering)
{
    const struct column *column =
        ordering.column ? ordering.column : table_column(table, table->sort_key);
    const bool falls = column && column_is_numeric(column) && !column->identity;

    return (struct sorter){table, column, falls != ordering.reversed ? -1 : 1,
                           !ordering.column && table->trouble};
}

int sorter_compare_values(const struct sorter *sorter, const void *left, const void *right)
{
    const struct column *column = sorter->column;

    if (column_is_numeric(column)) {
        const double a = column_number(column, left), b = column_number(column, right);

        return isunordered(a, b) ? !isnan(b) - !isnan(a) : sorter->direction * ((a > b) - (a < b));
    }
    const int order = column_is_unknown(column, left) - column_is_unknown(column, right);
    return order ? order : sorter->direction * column_compare(column, left, right);
}

int sorter_compare(const struct sorter *sorter, const void *left, const void *right)
{
    int order = 0;

    if (sorter->trouble_first)
        order = sorter->table->trouble(right) - sorter->table->trouble(left);
    if (order == 0 && !sorter->column)
        return sorter->direction * ((left > right) - (left < right));
    if (order == 0)
        order = sorter_compare_values(sorter, left, right);
    return order ? order : table_compare_identity(sorter->table, left, right);
}

static int compare_pointers(const void *left, const void *right, void *sorter)
{
    return sorter_compare(sorter, *(const void *const *)left, *(const void *const *)right);
}

void listing_sort(struct listing *listing, struct ordering ordering)
{
    struct sorter sorter = sorter_of(listing->table, ordering);

    if (listing->rows.count > 1)
        qsort_r(listing->rows.items, listing->rows.count, sizeof *listing->rows.items,
                compare_pointers, &sorter);
}

/* A quicksort that leaves alone every part outside the positions [from, to). */
struct sorting {
    const void **rows;
    row_comparison *compare;
    void *context;
    size_t from, to;
};

static void sort_range(const struct sorting *job, size_t from, size_t to);

static void swap(const void **rows, size_t a, size_t b)
{
    const void *row = rows[a];

    rows[a] = rows[b];
    rows[b] = row;
}

static size_t any_of(size_t from, size_t to)
{
    return from + (size_t)((uint64_t)(uint32_t)((from + to) * SCATTER) * (to - from) >> 32);
}

/* When only the first few rows are wanted, a pivot just past them rules out the rest at once. */
static size_t choose_pivot(const struct sorting *job, size_t from, size_t to)
{
    const size_t samples = (to - from) / ROWS_PER_SAMPLE, wanted = job->to - from;
    const size_t pivot = from + 3 * wanted / (2 * (size_t)ROWS_PER_SAMPLE) + FEWEST_SAMPLES / 2;

    if (samples < FEWEST_SAMPLES || wanted > (to - from) / 8)
        return any_of(from, to);
    for (size_t i = from; i < from + samples; i++)
        swap(job->rows, i, any_of(i, to));
    sort_range(&(struct sorting){job->rows, job->compare, job->context, pivot, pivot + 1}, from,
               from + samples);
    return pivot;
}

/* Splits [from, to) around one of its rows, and returns where that row belongs. */
static size_t partition(const struct sorting *job, size_t from, size_t to)
{
    const void **rows = job->rows;
    size_t low = from + 1, high = to - 1;

    swap(rows, from, choose_pivot(job, from, to));
    for (;;) {
        while (low <= high && job->compare(rows[low], rows[from], job->context) < 0)
            low++;
        while (low <= high && job->compare(rows[high], rows[from], job->context) > 0)
            high--;
        if (low >= high)
            break;
        swap(rows, low++, high--);
    }
    swap(rows, from, high);
    return high;
}

static void sort_range(const struct sorting *job, size_t from, size_t to)
{
    while (from + 1 < to && from < job->to && to > job->from) {
        const size_t middle = partition(job, from, to);

        sort_range(job, from, middle);
        from = middle + 1;
    }
}

void listing_sort_part(struct listing *listing, size_t from, size_t to, row_comparison *compare,
                       void *context)
{
    sort_range(&(struct sorting){listing->rows.items, compare, context, from, to}, 0,
               listing->rows.count);
}

size_t listing_cut(struct listing *listing, size_t most, row_comparison *compare, void *context)
{
    const size_t count = listing->rows.count;

    if (count <= most)
        return 0;
    listing_sort_part(listing, most, most + 1, compare, context);
    listing->rows.count = most;
    return count - most;
}

void listing_free(struct listing *listing)
{
    array_free(&listing->rows);
}
