/*
 * A table on the screen: columns that come and go with the width, order, filter, scrolling, and a
 * selection. The cursor rests on the first row, whichever that is, until it is moved; from then
 * on it stays with its item. Only the rows on screen are ever put in order.
 */
#pragma once

#include "output/frame/process_choice.h"
#include "output/table/listing.h"
#include "ui/widget/prompt.h"

enum {
    GRID_COLUMN_LIMIT = 40, /* of the table and the extras together */
    GRID_EXTRA_LIMIT = 3,
    GRID_ROW_LIMIT = 2000, /* for trackers, of which an endpoint can have 100 times as many */
    GRID_CHROME = 2,       /* lines that grid_draw_titled takes for the rule and the titles */
};

struct grid;

/* A column that is drawn rather than written, such as a bar. */
struct grid_extra {
    const char *title;
    const char *after; /* the key of the column that it follows; NULL for the last */
    uint8_t width, widest, priority;
    void (*draw)(const struct grid *grid, struct area cell, const void *row);
    bool (*applies)(const struct grid *grid); /* NULL for always */
};

struct grid_cell {
    struct area area;
    struct area gap; /* the cell after it, for a mark */
    const struct column *column;
    const void *row;
    size_t position; /* in the listing */
    enum style style;
    const char *text; /* in place of the column's own; or NULL */
};

/* What makes one grid differ from another. Any of it may be left out. */
struct grid_ops {
    struct grid_extra extras[GRID_EXTRA_LIMIT];
    bool (*hides)(const struct grid *grid, const struct column *column);
    /* Replaces grid_draw_cell, which it may call with another style or area. */
    void (*draw_cell)(const struct grid *grid, struct grid_cell cell);
    /* May put the listing wholly in an order of its own, and add rows. Returns whether it did. */
    bool (*arrange)(struct grid *grid);
    /* Until a column is chosen, rows that rank higher come first. It must be quick. */
    int (*rank)(const struct grid *grid, const void *row);
    bool hides_blank;         /* a column appears once a row on screen has had something in it */
    bool is_limited;          /* only the first GRID_ROW_LIMIT rows of its order are listed */
    bool is_usually_reversed; /* its table's own order is, until another is chosen */
    const char *when_empty;   /* stands in for the rows */
};

struct grid {
    const struct table *table;
    const struct grid_ops *ops;
    void *context; /* for the ops */
    struct ordering ordering;
    char filter[PROMPT_TEXT_SIZE];

    struct rows rows;
    struct listing listing;
    size_t unlisted; /* rows that pass the filter but not the limit; `arrange` may set it */
    bool stale;      /* the listing must be made again */
    bool arranged;   /* it is in order throughout */
    size_t sorted_from, sorted_to;

    void *selected; /* a copy of the selected row's identity; NULL until the cursor is moved */
    struct arena selection;
    size_t cursor, top, height;
    size_t drawing; /* the position of the row that is being drawn */
    struct grid_column {
        enum column_choice choice;
        int text_width; /* the widest seen, so that columns hold still */
        bool has_value;
    } columns[GRID_COLUMN_LIMIT];
    struct grid_names {
        struct strbuf whole;                   /* what they were made from */
        const char **texts[GRID_COLUMN_LIMIT]; /* of the rows from `first` on; NULL if all fit */
        size_t first;
        struct arena arena;
    } names;
};

/* For views whose ops have a `grid`; it is added to their keys by itself. */
extern const struct keymap grid_keymap;

/* `ops` may be NULL. */
void grid_init(struct grid *grid, const struct table *table, const struct grid_ops *ops,
               void *context);
void grid_free(struct grid *grid);

/* Borrows the rows until the next call, which must come whenever they change or move. */
void grid_set_rows(struct grid *grid, struct rows rows);
#define ROWS_OF(array) ((struct rows){(array).items, (array).count, (array).count})
/* NULL or "" for none. */
void grid_set_filter(struct grid *grid, const char *filter);
/* NULL for the table's own order. */
void grid_sort_by(struct grid *grid, const struct column *column);
/* The column in effect; NULL if the rows keep the order in which they came. */
const struct column *grid_sort_column(const struct grid *grid);

/* Whether the column is wanted. It may still lack the room. */
bool grid_shows(const struct grid *grid, const struct column *column);
/* For `arrange`: puts the whole listing in the grid's order. */
void grid_sort_all(struct grid *grid);

/* Rows that are listed. */
size_t grid_count(struct grid *grid);
/* The row at a position in the present order, which must be below the count. */
const void *grid_row(struct grid *grid, size_t position);
/* NULL if there are no rows. */
const void *grid_selected(struct grid *grid);
/* Moves the cursor to the row that has this one's identity. */
void grid_select(struct grid *grid, const void *row);
/* Returns the cursor to the first row, whichever item is there. */
void grid_unselect(struct grid *grid);
void grid_move(struct grid *grid, long rows);

/* A line of titles and then the rows. Only a grid with the focus shows its cursor. */
void grid_draw(struct grid *grid, struct area area, bool focused);
/* The same beneath a rule that has the title, the filter and the number of rows in it. */
void grid_draw_titled(struct grid *grid, struct area area, const char *title, bool focused);
void grid_draw_cell(struct grid_cell cell);
