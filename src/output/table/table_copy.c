/* The part of output/table/table.h that makes rows: blank ones, and copies that own their content.
 */
#include "output/table/table.h"

#include <math.h>

enum {
    PADDING = 8 /* the most that aligning one allocation wastes */
};

void table_clear_row(const struct table *table, void *row)
{
    memset(row, 0, table->row_size);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        void *field = (char *)row + column->offset;

        if (column->type == COLUMN_INT)
            *(int *)field = -1;
        else if (column_is_numeric(column))
            *(double *)field = NAN;
    }
}

/* A list of texts is handled as a list of rows with one text each. */
static const struct table *item_table(const struct column *column)
{
    static const struct column text = {.type = COLUMN_TEXT};
    static const struct table texts = {
        .columns = &text, .column_count = 1, .row_size = sizeof(const char *)};

    return column->type == COLUMN_TEXTS ? &texts : column->table;
}

static struct rows nested_rows(const struct column *column, const void *row)
{
    if (column->type != COLUMN_OBJECT)
        return column_rows(column, row);

    const void *object = *(const void *const *)column_field(column, row);
    return (struct rows){.items = object, .count = object != NULL};
}

static void own_nested(const struct column *column, void *row, struct arena *arena)
{
    const struct table *table = item_table(column);
    const struct rows rows = nested_rows(column, row);
    const size_t bytes = rows.count * table->row_size;
    char *items = bytes ? memcpy(arena_alloc(arena, bytes), rows.items, bytes) : NULL;
    const struct rows copy = {items, rows.count, rows.count};

    for (size_t at = 0; at < bytes; at += table->row_size)
        table_own_row(table, items + at, arena);
    /* An object is a bare pointer, and `struct rows` begins with one. */
    memcpy((char *)row + column->offset, &copy,
           column->type == COLUMN_OBJECT ? sizeof copy.items : sizeof copy);
}

void table_own_row(const struct table *table, void *row, struct arena *arena)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];

        if (column->type <= COLUMN_PATH) {
            const char **text = (const char **)(void *)((char *)row + column->offset);

            *text = arena_strdup(arena, *text);
        } else if (column->type >= COLUMN_TEXTS) {
            own_nested(column, row, arena);
        }
    }
}

static const char *with_replaced(const char *text, const char *old, const char *replacement,
                                 struct arena *arena)
{
    const char *found = text ? strstr(text, old) : NULL;

    return found ? arena_format(arena, "%.*s%s%s", (int)(found - text), text, replacement,
                                found + strlen(old))
                 : text;
}

void table_replace_text(const struct table *table, void *row, const char *old,
                        const char *replacement, struct arena *arena)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        const struct rows rows =
            column->type >= COLUMN_TEXTS ? nested_rows(column, row) : (struct rows){0};

        if (column->type <= COLUMN_PATH) {
            const char **text = (const char **)(void *)((char *)row + column->offset);

            *text = with_replaced(*text, old, replacement, arena);
        }
        for (size_t j = 0; j < rows.count; j++)
            table_replace_text(item_table(column), (void *)table_row(item_table(column), rows, j),
                               old, replacement, arena);
    }
}

static size_t nested_bytes(const struct column *column, const void *row)
{
    const struct table *table = item_table(column);
    const struct rows rows = nested_rows(column, row);
    size_t bytes = rows.count ? rows.count * table->row_size + PADDING : 0;

    for (size_t i = 0; i < rows.count; i++)
        bytes += table_owned_bytes(table, table_row(table, rows, i));
    return bytes;
}

size_t table_owned_bytes(const struct table *table, const void *row)
{
    size_t bytes = 0;

    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];

        if (column->type <= COLUMN_PATH) {
            const char *text = *(const char *const *)column_field(column, row);

            bytes += text ? strlen(text) + 1 : 0;
        } else if (column->type >= COLUMN_TEXTS) {
            bytes += nested_bytes(column, row);
        }
    }
    return bytes;
}
