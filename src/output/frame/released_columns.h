/*
 * The CSV columns of release 1.0.0. Scripts count on their places, so a header starts with these,
 * and the others follow in the order of their tables. tests/system/test_csv.py holds those of later
 * releases to their places too.
 */
#pragma once

#include <stddef.h>

struct released_columns {
    const char *sheet; /* the key of its table */
    const char *keys;  /* separated by commas */
};

/* In the order of the header. */
extern const struct released_columns released_columns[];
extern const size_t released_columns_count;
