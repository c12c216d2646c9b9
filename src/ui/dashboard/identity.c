#include "ui/dashboard/identity.h"

#include "base/text.h"
#include "output/columns/columns.h"

void *row_copy_identity(const struct table *table, const void *row, struct arena *arena)
{
    char *copy = memcpy(arena_alloc(arena, table->row_size), row, table->row_size);

    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        void *field = copy + column->offset;

        if (column->type == COLUMN_TEXT || column->type == COLUMN_PATH)
            *(const char **)field =
                column->identity ? arena_strdup(arena, column_text(column, row)) : NULL;
        else if (column->type == COLUMN_OBJECT)
            *(const void **)field = NULL;
        else if (column->type == COLUMN_LIST || column->type == COLUMN_TEXTS)
            memset(field, 0, sizeof(struct rows));
    }
    return copy;
}

const void *rows_find(const struct table *table, struct rows rows, const void *identity,
                      struct row_search *search)
{
    const size_t own = ((uintptr_t)identity - (uintptr_t)rows.items) / table->row_size;

    if (own < rows.count) { /* it is itself one of these rows */
        search->at = own;
        return identity;
    }
    for (size_t tried = 0; tried < rows.count && search->patience > 0;
         tried++, search->patience--) {
        const size_t step = tried % 2 ? rows.count - 1 - tried / 2 : tried / 2; /* to either side */
        const size_t index = (search->at + step) % rows.count;
        const void *row = table_row(table, rows, index);

        if (table_compare_identity(table, row, identity) == 0) {
            search->at = index;
            return row;
        }
    }
    return NULL;
}

const void *frame_find_named(const struct frame *frame, const struct table *table, const char *name,
                             const char *source)
{
    const struct rows rows = frame_rows(frame, table);
    const struct column *names = table_column(table, "name");
    const struct column *sources = source ? table_column(table, "source") : NULL;

    for (size_t i = 0; name && i < rows.count; i++) {
        const void *row = table_row(table, rows, i);

        if (text_equal(column_text(names, row), name) &&
            (!sources || text_equal(column_text(sources, row), source)))
            return row;
    }
    return NULL;
}
