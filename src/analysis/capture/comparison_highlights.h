/* The rows of a comparison that a person should see, in order, and what to say about each. */
#pragma once

#include "analysis/capture/comparison.h"

enum {
    HIGHLIGHT_LIMIT = 15
};

/* Rows are ordered by this first. */
enum significance {
    CHANGE_CLEAR,
    CHANGE_WITHIN_RESOLUTION,
    CHANGE_NONE, /* under one percent */
    CHANGE_UNKNOWN,
};

struct highlights {
    ARRAY(const struct comparison_row *) rows; /* the largest change first */
    size_t compared;                           /* figures that have data on both sides */
    size_t changed, changed_but_omitted;       /* of those, the clear changes */
};

/* With `all`, every row that has any data. `filter` is a part of the name in any case, or NULL. */
void highlights_choose(struct highlights *highlights, const struct comparison *comparison, bool all,
                       const char *filter);
void highlights_free(struct highlights *highlights);

enum significance comparison_row_significance(const struct comparison_row *row);
/* "better", "worse", or NULL if the change is not clear or the direction is not known. */
const char *comparison_row_verdict(const struct comparison_row *row);
bool comparison_row_has_few_samples(const struct comparison_row *row);
