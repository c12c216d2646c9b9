/* The part of table.h that makes rows: blank ones, and copies that own their content. */
#include "output/table/table.h"

#include <math.h>

enum {
    PADDING = 8,              /* the most that aligning one allocation wastes */
    TABLE_POINTER_LIMIT = 64, /* columns of text or of rows, in one table */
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

/* The columns that lead elsewhere. Most of a long list's time would go in passing the others. */
struct pointers {
    const struct column *columns[TABLE_POINTER_LIMIT];
    size_t count;
};

static void find_pointers(const struct table *table, struct pointers *pointers)
{
    pointers->count = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type <= COLUMN_PATH || table->columns[i].type >= COLUMN_TEXTS) {
            if (pointers->count == TABLE_POINTER_LIMIT)
                abort();
            pointers->columns[pointers->count++] = &table->columns[i];
        }
}

static const char *text_of(const struct column *column, const void *row)
{
    return *(const char *const *)column_field(column, row);
}

static void own_nested(const struct column *column, void *row, struct arena *arena);

/* Neighbours often share a text, such as their user's name, and then their copies do too. */
void table_own_rows(const struct table *table, void *rows, size_t count, struct arena *arena)
{
    const char *above[TABLE_POINTER_LIMIT]; /* the texts of the row before, as they were */
    struct pointers pointers;
    char *row = rows;

    find_pointers(table, &pointers);
    for (size_t i = 0; i < count; i++, row += table->row_size)
        for (size_t j = 0; j < pointers.count; j++) {
            const struct column *column = pointers.columns[j];

            if (column->type >= COLUMN_TEXTS) {
                own_nested(column, row, arena);
                continue;
            }

            const char *text = text_of(column, row);
            *(const char **)(void *)(row + column->offset) =
                i > 0 && text == above[j] ? text_of(column, row - table->row_size)
                                          : arena_strdup(arena, text);
            above[j] = text;
        }
}

static void own_nested(const struct column *column, void *row, struct arena *arena)
{
    const struct table *table = item_table(column);
    const struct rows rows = nested_rows(column, row);
    const size_t bytes = rows.count * table->row_size;
    char *items = bytes ? arena_copy(arena, rows.items, bytes) : NULL;
    const struct rows copy = {items, rows.count, rows.count};

    if (items)
        table_own_rows(table, items, rows.count, arena);
    /* An object is a bare pointer, and `struct rows` begins with one. */
    if (column->type == COLUMN_OBJECT)
        memcpy((char *)row + column->offset, &copy, sizeof copy.items);
    else
        memcpy((char *)row + column->offset, &copy, sizeof copy);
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

static size_t bytes_behind(const struct table *table, struct rows rows);

static size_t nested_bytes(const struct column *column, const void *row)
{
    const struct table *table = item_table(column);
    const struct rows rows = nested_rows(column, row);

    return rows.count ? rows.count * table->row_size + PADDING + bytes_behind(table, rows) : 0;
}

static size_t bytes_behind(const struct table *table, struct rows rows)
{
    const char *row = rows.items;
    struct pointers pointers;
    size_t bytes = 0;

    find_pointers(table, &pointers);
    for (size_t i = 0; i < rows.count; i++, row += table->row_size)
        for (size_t j = 0; j < pointers.count; j++) {
            const struct column *column = pointers.columns[j];

            if (column->type >= COLUMN_TEXTS)
                bytes += nested_bytes(column, row);
            else if (text_of(column, row) &&
                     (i == 0 || text_of(column, row) != text_of(column, row - table->row_size)))
                bytes += strlen(text_of(column, row)) + 1;
        }
    return bytes;
}

size_t table_owned_bytes(const struct table *table, const void *row)
{
    return bytes_behind(table, (struct rows){row, 1, 1});
}
