/*
 * A table describes the fields of one kind of row. The screen, text, CSV, Markdown and JSON all
 * work from it, as do sorting, copying and reading a row back, so a new column is one new line.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/strbuf.h"

/* The order matters: text comes first, the numbers lie together, and what nests comes last. */
enum column_type {
    COLUMN_TEXT,   /* const char * */
    COLUMN_PATH,   /* const char *, whose end says more than its start */
    COLUMN_INT,    /* int; negative is unknown */
    COLUMN_FIXED,  /* double, shown with `decimals` */
    COLUMN_NUMBER, /* double of any magnitude */
    COLUMN_MIB,    /* double, in MiB */
    COLUMN_SPAN,   /* double, in milliseconds, shown in the unit that suits it */
    COLUMN_CLOCK,  /* double, a running total of seconds */
    COLUMN_BYTES,  /* double */
    COLUMN_FLAG,   /* bool */
    COLUMN_ENUM,   /* an enum, spelled by `names` */
    COLUMN_TIME,   /* nanos on the wall clock; 0 is unknown */
    COLUMN_TEXTS,  /* ARRAY(const char *) */
    COLUMN_LIST,   /* ARRAY of rows of `table` */
    COLUMN_OBJECT, /* pointer to a row of `table`, or NULL */
};

struct column {
    const char *key;   /* in JSON, in CSV and for --sort */
    const char *title; /* NULL keeps it off the screen and out of text */
    enum column_type type;
    size_t offset;
    uint8_t width;    /* the fewest cells that it needs */
    uint8_t priority; /* when space is short the highest goes first; 0 stays */
    const char *help; /* one line */

    uint8_t decimals;
    uint8_t widest;           /* text may grow to this many cells */
    bool identity;            /* part of what tells this row from the others, frame after frame */
    bool spark;               /* its history is the row's sparkline */
    bool counts_mishaps;      /* so a pane leaves it out while it is zero */
    bool is_tied;             /* it and the column before it are of no use apart */
    bool optional;            /* on the screen and in text only when chosen or sorted by */
    const char *const *names; /* ends with NULL */
    size_t name_stride;       /* bytes between names, where each heads a row of a table; else 0 */
    const struct table *table;
    size_t floor_flag; /* the offset of a bool that makes the value a lower bound; 0 for none */
};

struct table {
    const char *key;
    const char *title;
    const struct column *columns;
    size_t column_count;
    size_t row_size;
    const char *sort_key;            /* the order unless another is asked for; NULL keeps it */
    int (*trouble)(const void *row); /* 0 when all is well; in that order, higher sorts first */
};

/* Opens a column's initialiser. The file defines ROW as the type of its rows. */
#define COLUMN(key_, title_, type_, field, width_, priority_, help_)                               \
    .key = (key_), .title = (title_), .type = COLUMN_##type_, .offset = offsetof(ROW, field),      \
    .width = (width_), .priority = (priority_), .help = (help_)
#define DATA_COLUMN(key, type, field, help) COLUMN(key, NULL, type, field, 0, 0, help)

#define TABLE(key_, title_, columns_)                                                              \
    .key = (key_), .title = (title_), .columns = (columns_), .column_count = COUNT_OF(columns_),   \
    .row_size = sizeof(ROW)

/* Any ARRAY, seen without its type. */
struct rows {
    const void *items;
    size_t count, capacity;
};

static inline const void *table_row(const struct table *table, struct rows rows, size_t index)
{
    return (const char *)rows.items + index * table->row_size;
}

static inline const void *column_field(const struct column *column, const void *row)
{
    return (const char *)row + column->offset;
}

/* By key; NULL if there is none. */
const struct column *table_column(const struct table *table, const char *key);
/* By key or title in any case, or else by the start of one: "cpu", "RSS", "p99". After a
 * table's key and a dot, as in "processes.name", it is of that table alone. */
const struct column *table_guess_column(const struct table *table, const char *name);
/* NULL if its rows have no sparkline. */
const struct column *table_spark_column(const struct table *table);

/* For COLUMN_ENUM; NULL just past the last. */
const char *column_enum_name(const struct column *column, size_t index);
static inline bool column_is_numeric(const struct column *column)
{
    return column->type >= COLUMN_INT && column->type <= COLUMN_BYTES;
}
/* Its texts tell the rows apart, so they are shortened with regard to one another. */
static inline bool column_is_name(const struct column *column)
{
    return column->type == COLUMN_PATH || (column->type == COLUMN_TEXT && column->identity);
}

/* NaN if unknown, or if the column is not numeric. */
double column_number(const struct column *column, const void *row);
/* The text of a text, path or enum column; otherwise NULL. */
const char *column_text(const struct column *column, const void *row);
/* The same by key; NULL also if there is no such column, or no row. */
const char *table_text(const struct table *table, const void *row, const char *key);
/* For COLUMN_TEXTS and COLUMN_LIST. */
struct rows column_rows(const struct column *column, const void *row);

bool column_is_unknown(const struct column *column, const void *row);
/* Orders two known values, smallest first. */
int column_compare(const struct column *column, const void *left, const void *right);
/* Orders by the identity columns; 0 means the same thing, perhaps in different frames. */
int table_compare_identity(const struct table *table, const void *left, const void *right);

/* Appends the value for a terminal in at most `cells` cells, unpadded. Returns the cells used. */
size_t column_show(const struct column *column, const void *row, size_t cells, struct strbuf *out);
/* Appends the value in full for a program: text as it is, and nothing if unknown. */
void column_spell(const struct column *column, const void *row, struct strbuf *out);

/* Sets every field of the row to unknown. */
void table_clear_row(const struct table *table, void *row);
/* Replaces all that the rows point to with copies in the arena. */
void table_own_rows(const struct table *table, void *rows, size_t count, struct arena *arena);

static inline void table_own_row(const struct table *table, void *row, struct arena *arena)
{
    table_own_rows(table, row, 1, arena);
}

/* In every text of a row that owns all that it points to. */
void table_replace_text(const struct table *table, void *row, const char *old,
                        const char *replacement, struct arena *arena);
/* An upper bound on what table_own_row will take from the arena. */
size_t table_owned_bytes(const struct table *table, const void *row);
