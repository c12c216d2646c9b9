#include "output/table/table.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"

#define FIELD(type, column, row) (*(type const *)column_field(column, row))

enum {
    SPELLED_DECIMALS = 6
};

const struct column *table_column(const struct table *table, const char *key)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (text_equal(table->columns[i].key, key))
            return &table->columns[i];
    return NULL;
}

const struct column *table_guess_column(const struct table *table, const char *name)
{
    if (table->key && text_starts_with(name, table->key) && name[strlen(table->key)] == '.')
        name += strlen(table->key) + 1;
    name += *name == '%'; /* top's %CPU and %MEM */
    name = strcasecmp(name, "res") == 0 ? "rss" : name;

    const size_t length = strlen(name);

    /* The first pass compares the NUL too, and so takes only whole names. */
    for (size_t compared = length + 1; compared >= length && length > 0; compared--) {
        for (size_t i = 0; i < table->column_count; i++) {
            const struct column *column = &table->columns[i];

            if (column->title && (strncasecmp(column->key, name, compared) == 0 ||
                                  strncasecmp(column->title, name, compared) == 0))
                return column;
        }
    }
    return NULL;
}

const struct column *table_spark_column(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].spark)
            return &table->columns[i];
    return NULL;
}

const char *column_enum_name(const struct column *column, size_t index)
{
    const size_t stride = column->name_stride ? column->name_stride : sizeof *column->names;

    return *(const char *const *)(const void *)((const char *)column->names + index * stride);
}

double column_number(const struct column *column, const void *row)
{
    if (column->type == COLUMN_INT)
        return FIELD(int, column, row) < 0 ? NAN : (double)FIELD(int, column, row);
    return column_is_numeric(column) ? FIELD(double, column, row) : NAN;
}

const char *column_text(const struct column *column, const void *row)
{
    if (column->type == COLUMN_ENUM)
        return column_enum_name(column, FIELD(unsigned, column, row));
    if (column->type == COLUMN_TEXT || column->type == COLUMN_PATH)
        return FIELD(const char *, column, row);
    return NULL;
}

const char *table_text(const struct table *table, const void *row, const char *key)
{
    const struct column *column = row ? table_column(table, key) : NULL;

    return column ? column_text(column, row) : NULL;
}

struct rows column_rows(const struct column *column, const void *row)
{
    struct rows rows;

    memcpy(&rows, column_field(column, row), sizeof rows);
    return rows;
}

bool column_is_unknown(const struct column *column, const void *row)
{
    switch (column->type) {
    case COLUMN_TEXT:
    case COLUMN_PATH:
    case COLUMN_OBJECT:
        return FIELD(const void *, column, row) == NULL;
    case COLUMN_TIME:
        return FIELD(nanos, column, row) == 0;
    default:
        return column_is_numeric(column) && isnan(column_number(column, row));
    }
}

/* What a column that is not text sorts by. */
static double magnitude(const struct column *column, const void *row)
{
    switch (column->type) {
    case COLUMN_FLAG:
        return FIELD(bool, column, row);
    case COLUMN_TIME:
        return (double)FIELD(nanos, column, row);
    case COLUMN_TEXTS:
    case COLUMN_LIST:
        return (double)column_rows(column, row).count;
    default:
        return column_number(column, row);
    }
}

int column_compare(const struct column *column, const void *left, const void *right)
{
    const char *left_text = column_text(column, left), *right_text = column_text(column, right);

    if (left_text && right_text)
        return text_compare(left_text, right_text);

    const double a = magnitude(column, left), b = magnitude(column, right);
    return (a > b) - (a < b);
}

int table_compare_identity(const struct table *table, const void *left, const void *right)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];

        if (!column->identity)
            continue;
        int order = column_is_unknown(column, left) - column_is_unknown(column, right);
        if (order == 0)
            order = column_compare(column, left, right);
        if (order != 0)
            return order;
    }
    return 0;
}

static void join_texts(struct rows rows, const char *separator, struct strbuf *out)
{
    const char *const *texts = rows.items;

    for (size_t i = 0; i < rows.count; i++)
        strbuf_format(out, "%s%s", i ? separator : "", texts[i] ? texts[i] : "");
}

static size_t show_texts(struct rows rows, size_t cells, struct strbuf *out)
{
    struct strbuf joined = {0};

    join_texts(rows, ", ", &joined);
    const size_t used = text_add_cut(out, rows.count ? strbuf_text(&joined) : "-", cells);
    strbuf_free(&joined);
    return used;
}

/* The text of a known value that has one of its own, or else of a number written to `scratch`. */
static const char *shown_text(const struct column *column, const void *row, size_t cells,
                              char scratch[TIME_TEXT_SIZE])
{
    if (column->floor_flag && *((const bool *)row + column->floor_flag) && cells > 1) {
        char number[NUMBER_TEXT_SIZE];

        (column->type == COLUMN_BYTES ? number_bytes
                                      : number_any)(number, column_number(column, row), cells - 1);
        snprintf(scratch, TIME_TEXT_SIZE, ">%.*s", TIME_TEXT_SIZE - 2, number);
        return scratch;
    }
    switch (column->type) {
    case COLUMN_INT:
    case COLUMN_FIXED:
    case COLUMN_LIST:
        return number_fixed(scratch, magnitude(column, row), column->decimals, cells);
    case COLUMN_NUMBER:
        return number_any(scratch, column_number(column, row), cells);
    case COLUMN_MIB:
        return number_bytes(scratch, column_number(column, row) * (1 << 20), cells);
    case COLUMN_SPAN:
        time_format_span(scratch, from_seconds(column_number(column, row) / 1000));
        return scratch;
    case COLUMN_CLOCK:
        return number_clock(scratch, column_number(column, row), cells);
    case COLUMN_BYTES:
        return number_bytes(scratch, column_number(column, row), cells);
    case COLUMN_FLAG:
        return FIELD(bool, column, row) ? "yes" : "";
    case COLUMN_TIME:
        return time_format_local(scratch, FIELD(nanos, column, row));
    case COLUMN_OBJECT:
        return "";
    default:
        return column_text(column, row);
    }
}

size_t column_show(const struct column *column, const void *row, size_t cells, struct strbuf *out)
{
    char scratch[TIME_TEXT_SIZE];

    if (column_is_unknown(column, row))
        return text_add_cut(out, "-", cells);
    if (column->type == COLUMN_TEXTS)
        return show_texts(column_rows(column, row), cells, out);
    if (column->type == COLUMN_PATH)
        return text_add_cut_front(out, column_text(column, row), cells);
    return text_add_cut(out, shown_text(column, row, cells, scratch), cells);
}

static void spell_number(double value, bool rounded, struct strbuf *out)
{
    const double scale = pow(10, SPELLED_DECIMALS);

    if (isfinite(value))
        strbuf_format(out, "%.15g",
                      rounded && fabs(value) < 1e9 ? round(value * scale) / scale : value);
}

void column_spell(const struct column *column, const void *row, struct strbuf *out)
{
    char scratch[TIME_TEXT_SIZE];

    if (column_is_unknown(column, row))
        return;
    if (column_text(column, row))
        strbuf_add_text(out, column_text(column, row));
    else if (column->type == COLUMN_TEXTS)
        join_texts(column_rows(column, row), ";", out);
    else if (column->type == COLUMN_FLAG)
        strbuf_add_text(out, FIELD(bool, column, row) ? "true" : "false");
    else if (column->type == COLUMN_TIME)
        strbuf_add_text(out, time_format_iso(scratch, FIELD(nanos, column, row)));
    else
        spell_number(magnitude(column, row), column->type != COLUMN_NUMBER, out);
}
