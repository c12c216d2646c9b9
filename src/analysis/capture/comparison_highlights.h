/* The rows of a comparison that a person should see, in order. */
#pragma once

#include "analysis/capture/comparison.h"

enum {
    HIGHLIGHT_LIMIT = 15,
    UNCLEAR_LIMIT = 5,
};

struct highlights {
    ARRAY(const struct comparison_row *) rows; /* the clear changes first */
    size_t judged;                             /* figures of the system with data on both sides */
    size_t clear, clear_but_omitted, noise_unknown; /* of those */
};

/*
 * With `all`, every row that has any data. `filter` is a part of the name in any case, or NULL;
 * where it leaves no judged figure, the others that it matches are shown.
 */
void highlights_choose(struct highlights *highlights, const struct comparison *comparison, bool all,
                       const char *filter);
void highlights_free(struct highlights *highlights);
