#include "output/table/table_json.h"

#include <limits.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    JSON_DECIMALS = 6
};

void table_write_row(const struct table *table, const void *row, const char *key,
                     struct json_writer *writer)
{
    json_open_object(writer, key);
    table_write_members(table, row, writer);
    json_close_object(writer);
}

void table_write_list(const struct table *table, struct rows rows, const char *key,
                      struct json_writer *writer)
{
    json_open_array(writer, key);
    for (size_t i = 0; i < rows.count; i++)
        table_write_row(table, table_row(table, rows, i), NULL, writer);
    json_close_array(writer);
}

static void write_texts(struct rows rows, const char *key, struct json_writer *writer)
{
    json_open_array(writer, key);
    for (size_t i = 0; i < rows.count; i++)
        json_put_text(writer, NULL, ((const char *const *)rows.items)[i]);
    json_close_array(writer);
}

static void write_member(const struct column *column, const void *row, struct json_writer *writer)
{
    const void *field = column_field(column, row);
    const char *key = column->key;
    char time[TIME_TEXT_SIZE];

    if (column_is_unknown(column, row))
        json_put_null(writer, key);
    else if (column->type == COLUMN_NUMBER)
        json_put_number(writer, key, column_number(column, row));
    else if (column_is_numeric(column))
        json_put_rounded(writer, key, column_number(column, row), JSON_DECIMALS);
    else if (column->type == COLUMN_FLAG)
        json_put_bool(writer, key, *(const bool *)field);
    else if (column->type == COLUMN_TIME)
        json_put_text(writer, key, time_format_iso(time, *(const nanos *)field));
    else if (column->type == COLUMN_TEXTS)
        write_texts(column_rows(column, row), key, writer);
    else if (column->type == COLUMN_LIST)
        table_write_list(column->table, column_rows(column, row), key, writer);
    else if (column->type == COLUMN_OBJECT)
        table_write_row(column->table, *(const void *const *)field, key, writer);
    else
        json_put_text(writer, key, column_text(column, row));
}

void table_write_members(const struct table *table, const void *row, struct json_writer *writer)
{
    for (size_t i = 0; i < table->column_count; i++)
        write_member(&table->columns[i], row, writer);
}

static bool read_members(const struct table *table, const cJSON *object, void *row,
                         struct arena *arena);

static struct rows read_texts(const cJSON *array, struct arena *arena)
{
    const char **texts = arena_alloc(arena, (size_t)cJSON_GetArraySize(array) * sizeof *texts);
    size_t count = 0;

    for (const cJSON *item = array->child; item; item = item->next)
        if (cJSON_IsString(item))
            texts[count++] = arena_strdup(arena, item->valuestring);
    return (struct rows){texts, count, count};
}

static struct rows read_list(const struct table *table, const cJSON *array, struct arena *arena)
{
    char *rows = arena_alloc(arena, (size_t)cJSON_GetArraySize(array) * table->row_size);
    size_t count = 0;

    for (const cJSON *item = array->child; item; item = item->next)
        if (cJSON_IsObject(item) &&
            read_members(table, item, rows + count * table->row_size, arena))
            count++;
    return (struct rows){rows, count, count};
}

static bool read_text(const struct column *column, const char *text, void *field,
                      struct arena *arena)
{
    if (column->type == COLUMN_ENUM) {
        unsigned index = 0;

        while (column_enum_name(column, index) &&
               !text_equal(column_enum_name(column, index), text))
            index++;
        *(unsigned *)field = column_enum_name(column, index) ? index : 0;
        return column_enum_name(column, index) != NULL;
    }
    if (column->type == COLUMN_TIME)
        time_parse_iso(text, field);
    else if (column->type <= COLUMN_PATH)
        *(const char **)field = arena_strdup(arena, text);
    return true;
}

static bool read_member(const struct column *column, const cJSON *value, void *field,
                        struct arena *arena)
{
    const enum column_type type = column->type;

    if (cJSON_IsString(value))
        return read_text(column, value->valuestring, field, arena);
    if (cJSON_IsNumber(value) && type == COLUMN_INT) {
        *(int *)field =
            value->valuedouble >= 0 && value->valuedouble <= INT_MAX ? value->valueint : -1;
    } else if (cJSON_IsNumber(value) && column_is_numeric(column)) {
        *(double *)field = value->valuedouble;
    } else if (type == COLUMN_FLAG) {
        *(bool *)field = cJSON_IsTrue(value);
    } else if (cJSON_IsArray(value) && (type == COLUMN_TEXTS || type == COLUMN_LIST)) {
        const struct rows rows = type == COLUMN_TEXTS ? read_texts(value, arena)
                                                      : read_list(column->table, value, arena);

        memcpy(field, &rows, sizeof rows);
    } else if (cJSON_IsObject(value) && type == COLUMN_OBJECT) {
        void *object = arena_alloc(arena, column->table->row_size);

        read_members(column->table, value, object, arena);
        *(void **)field = object;
    }
    return true;
}

/* The text that names a row is never NULL, whatever the file left out. */
static void name_if_nameless(const struct table *table, void *row)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];

        if (!column->identity || !column->title || column->type > COLUMN_PATH)
            continue;
        if (column_is_unknown(column, row))
            *(const char **)(void *)((char *)row + column->offset) = "";
        return;
    }
}

static bool read_members(const struct table *table, const cJSON *object, void *row,
                         struct arena *arena)
{
    bool understood = true;

    table_clear_row(table, row);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        const cJSON *value = json_member(object, column->key);

        if (value && !read_member(column, value, (char *)row + column->offset, arena))
            understood = false;
    }
    name_if_nameless(table, row);
    return understood;
}

void table_read_row(const struct table *table, const cJSON *object, void *row, struct arena *arena)
{
    read_members(table, object, row, arena);
}
