/* Finding the same item again, in another frame. */
#pragma once

#include "model/frame.h"
#include "output/table/table.h"

/* A row that has the identity of this one, and nothing else, and outlives it. */
void *row_copy_identity(const struct table *table, const void *row, struct arena *arena);

/* A search for one row, frame after frame. */
struct row_search {
    size_t at;       /* where it last was, since rows seldom move far */
    size_t patience; /* how many more wrong rows may be looked at */
};

/* The row with that identity, or NULL. */
const void *rows_find(const struct table *table, struct rows rows, const void *identity,
                      struct row_search *search);
/* The row of that table with that name, or NULL. `source` may be NULL for any. */
const void *frame_find_named(const struct frame *frame, const struct table *table, const char *name,
                             const char *source);
