/* The tables of a trace's scopes, and of their changes. */
#pragma once

#include "analysis/trace/scopes.h"
#include "output/table/table.h"

enum {
    SCOPE_BRIEF_PRIORITY = 3 /* columns up to this make a summary */
};

/* Of struct scope_row. The two differ only in which end of a long name they keep. */
const struct table *scope_table(enum scope_grouping grouping);
/* Of struct scope_change. */
const struct table *scope_change_table(enum scope_grouping grouping);

/* For --sort, by any name that people use for it; NULL if there is none. */
const struct column *scope_column_named(enum scope_grouping grouping, const char *name);
