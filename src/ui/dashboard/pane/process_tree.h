/* Processes in the order of a tree. */
#pragma once

#include "model/system/process.h"
#include "output/table/listing.h"

enum {
    BRANCH_DEPTH_LIMIT = 32
};

/* How a row hangs in the tree. */
struct branch {
    uint32_t depth;
    uint32_t trunks; /* bit i: the line at depth i + 1 goes on below this row */
    uint32_t folded; /* rows beneath it that are not shown */
};

/*
 * Moves each row beneath its parent, keeping siblings in their order, and fills in a branch for
 * each position. A row whose parent is not listed is a root.
 */
void process_tree_arrange(struct listing *listing, int (*parent_of)(const struct process_row *row),
                          struct branch *branches);
