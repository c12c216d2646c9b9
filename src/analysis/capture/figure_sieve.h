/*
 * Narrows a set of figures to those whose names may have a pattern's pairs of neighbouring
 * characters, which is far quicker than matching each name. What passes must still be matched.
 */
#pragma once

#include "analysis/capture/figures.h"

/* Set `figures` and leave the rest zero. One sieve serves any number of patterns in turn. */
struct figure_sieve {
    const struct figures *figures; /* borrowed; NULL for none */
    uint64_t *pairs;               /* of each name, once a pattern has needed them */
    uint64_t wanted;
    size_t next;
};

void figure_sieve_begin(struct figure_sieve *sieve, const char *pattern);
/* The next figure that may be within that many edits of matching; NULL after the last. */
const struct figure *figure_sieve_next(struct figure_sieve *sieve, size_t edits);
void figure_sieve_free(struct figure_sieve *sieve);
