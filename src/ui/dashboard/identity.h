/* Finding the same item again, in another frame. */
#pragma once

#include "model/frame.h"
#include "output/table/table.h"

/* A row that has the identity of this one, and nothing else, and outlives it. */
void *row_copy_identity(const struct table *table, const void *row, struct arena *arena);

/*
 * The row with that identity, or NULL. The search starts at `*hint` and leaves the position there,
 * since rows seldom move from one frame to the next.
 */
const void *rows_find(const struct table *table, struct rows rows, const void *identity,
                      size_t *hint);
/* The row of that table with that name, or NULL. `source` may be NULL for any. */
const void *frame_find_named(const struct frame *frame, const struct table *table, const char *name,
                             const char *source);
