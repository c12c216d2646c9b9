/* What a recording says of itself: the software that made it, and which pieces of it are here. */
#pragma once

#include <stdbool.h>

#include "base/strbuf.h"

struct origin_row {
    const char *version, *commit, *branch;
    bool dirty;           /* the checkout had changes */
    bool thinned;         /* most messages were left out */
    int segment;          /* that the moment is in; -1 if unknown */
    const char *segments; /* all that are being read, as "0-2,7" */
    double skipped_seconds;
    const char *flaw; /* the first thing that could not be read */
};

/*
 * Appends what is known of the whole recording, each item after a comma: ", segments 0-2, version
 * 0.11.0, commit 0123456789". The text is not made safe. Accepts NULL.
 */
void origin_describe(const struct origin_row *origin, struct strbuf *out);
