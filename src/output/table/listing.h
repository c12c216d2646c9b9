/* Some rows of one table, narrowed and put in order. It borrows the rows. */
#pragma once

#include "base/array.h"
#include "output/table/table.h"

struct listing {
    const struct table *table;
    ARRAY(const void *) rows;
};

struct ordering {
    const struct column *column; /* NULL for the table's own order, in which trouble comes first */
    bool reversed;               /* unreversed, numbers fall and text rises; unknown is last */
};

/* An ordering with its defaults looked up. */
struct sorter {
    const struct table *table;
    const struct column *column;
    int direction;
    bool trouble_first;
};

struct sorter sorter_of(const struct table *table, struct ordering ordering);
/* By its column alone, which it must have. */
int sorter_compare_values(const struct sorter *sorter, const void *left, const void *right);
/* The comparison that listing_sort uses. */
int sorter_compare(const struct sorter *sorter, const void *left, const void *right);

/* Whether any text of the row, or a number that identifies it, contains `filter` in any case. */
bool row_matches(const struct table *table, const void *row, const char *filter);

/* Replaces the content with the rows that match. A NULL or empty filter takes them all. */
void listing_fill(struct listing *listing, const struct table *table, struct rows rows,
                  const char *filter);
/* Ties are broken by identity, so equal rows keep their places from frame to frame. */
void listing_sort(struct listing *listing, struct ordering ordering);
typedef int row_comparison(const void *left, const void *right, void *context);
/* Gives the positions [from, to) the rows that a full sort would, in about one pass. */
void listing_sort_part(struct listing *listing, size_t from, size_t to, row_comparison *compare,
                       void *context);
/* Keeps the `most` rows that come first, in no order. Returns how many it dropped. */
size_t listing_cut(struct listing *listing, size_t most, row_comparison *compare, void *context);
void listing_free(struct listing *listing);
