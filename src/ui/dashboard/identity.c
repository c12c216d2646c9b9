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
                      size_t *hint)
{
    for (size_t tried = 0; tried < rows.count; tried++) {
        const size_t index = (*hint + tried) % rows.count;
        const void *row = table_row(table, rows, index);

        if (table_compare_identity(table, row, identity) == 0) {
            *hint = index;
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
