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

/* Whether any text of the row, or a number that identifies it, contains `filter` in any case. */
bool row_matches(const struct table *table, const void *row, const char *filter);

/* Replaces the content with the rows that match. A NULL or empty filter takes them all. */
void listing_fill(struct listing *listing, const struct table *table, struct rows rows,
                  const char *filter);
/* Ties are broken by identity, so equal rows keep their places from frame to frame. */
void listing_sort(struct listing *listing, struct ordering ordering);
/* The comparison that listing_sort uses. */
int ordering_compare(const struct table *table, struct ordering ordering, const void *left,
                     const void *right);
void listing_free(struct listing *listing);
