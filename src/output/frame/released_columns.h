/*
 * The CSV columns that releases have had. Scripts count on their places, so a header starts with
 * these, and any other column follows, wherever its line stands in its table.
 */
#pragma once

#include <stddef.h>

struct released_columns {
    const char *sheet; /* the key of its table */
    const char *keys;  /* separated by commas */
};

/* In the order of the header. A release adds rows at the end for what it brings, and edits none. */
extern const struct released_columns released_columns[];
extern const size_t released_columns_count;
