#include "output/table/listing.h"

#include "base/number.h"

static bool column_matches(const struct column *column, const void *row, const char *filter)
{
    char number[NUMBER_TEXT_SIZE];
    const char *text = column_text(column, row);

    if (column->type == COLUMN_LIST) {
        const struct rows rows = column_rows(column, row);

        for (size_t i = 0; i < rows.count; i++)
            if (row_matches(column->table, table_row(column->table, rows, i), filter))
                return true;
    }
    if (column->identity && column->type == COLUMN_INT && !column_is_unknown(column, row)) {
        number_print(number, column_number(column, row), 0);
        text = number;
    }
    return text && column->title && strcasestr(text, filter);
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

/* An ordering with its defaults looked up. */
struct sorter {
    const struct table *table;
    const struct column *column;
    int direction;
    bool trouble_first;
};

static struct sorter sorter_of(const struct table *table, struct ordering ordering)
{
    const struct column *column =
        ordering.column ? ordering.column : table_column(table, table->sort_key);
    const bool falls = column && column_is_numeric(column) && !column->identity;

    return (struct sorter){table, column, falls != ordering.reversed ? -1 : 1,
                           !ordering.column && table->trouble};
}

static int compare_rows(const struct sorter *sorter, const void *left, const void *right)
{
    const struct column *column = sorter->column;
    int order = 0;

    if (sorter->trouble_first)
        order = sorter->table->trouble(right) - sorter->table->trouble(left);
    if (order == 0 && !column)
        return sorter->direction * ((left > right) - (left < right));
    if (order == 0)
        order = column_is_unknown(column, left) - column_is_unknown(column, right);
    if (order == 0)
        order = sorter->direction * column_compare(column, left, right);
    return order ? order : table_compare_identity(sorter->table, left, right);
}

int ordering_compare(const struct table *table, struct ordering ordering, const void *left,
                     const void *right)
{
    const struct sorter sorter = sorter_of(table, ordering);

    return compare_rows(&sorter, left, right);
}

static int compare_pointers(const void *left, const void *right, void *sorter)
{
    return compare_rows(sorter, *(const void *const *)left, *(const void *const *)right);
}

void listing_sort(struct listing *listing, struct ordering ordering)
{
    struct sorter sorter = sorter_of(listing->table, ordering);

    if (listing->rows.count > 1)
        qsort_r(listing->rows.items, listing->rows.count, sizeof *listing->rows.items,
                compare_pointers, &sorter);
}

void listing_free(struct listing *listing)
{
    array_free(&listing->rows);
}
