/* What differs between two captures: their figures, their circumstances and their placement. */
#pragma once

#include "analysis/capture/figures.h"
#include "wire/json/json_reader.h"

#define COMPARISON_KIND "runtime-performance-comparison"

/* One side. Everything in it is borrowed. */
struct comparand {
    const char *path, *sha256;
    const cJSON *document;
    const struct frame *frame; /* NULL for the reference collector's, which have none */
    const struct figures *figures;
};

/* Rows are shown in this order. */
enum significance {
    CHANGE_CLEAR,
    CHANGE_UNSTEADY, /* more than the noise overall, but not all through, as after a stall */
    CHANGE_NOISE_UNKNOWN,
    CHANGE_WITHIN_NOISE,
    CHANGE_UNJUDGED, /* the figure is a detail, the observer's, or has a better measure */
    CHANGE_NO_DATA,
};

struct comparison_row {
    const struct figure *figure; /* of either side; only its description counts */
    unsigned flags;              /* of both */
    double before, after, delta, percent;
    double noise; /* that a clear change exceeds; NaN if unknown */
    enum significance significance;
};

/* A setting of version 1. The values may be NULL. */
struct setting_difference {
    const char *field;
    const cJSON *before, *after;
};

struct difference {
    const char *field, *before, *after;
};

typedef ARRAY(struct difference) difference_list;

struct comparison {
    struct comparand before, after;
    ARRAY(struct comparison_row) rows; /* in the bytewise order of their names */
    ARRAY(struct setting_difference) settings;
    difference_list circumstances; /* the settings that are unequal, and more besides, in words */
    difference_list placement;
    struct arena arena;
};

void comparison_make(struct comparison *comparison, const struct comparand *before,
                     const struct comparand *after);
void comparison_free(struct comparison *comparison);

/* For a judged row: "better", "worse", "changed", "unsteady", "noise unknown" or "within noise". */
const char *comparison_row_verdict(const struct comparison_row *row);
/* Whether the two are about as long, so that their counts can be set side by side. */
bool comparison_has_equal_lengths(const struct comparison *comparison);

/* The steps of comparison_make. */
void comparison_judge(const struct comparison *comparison, struct comparison_row *row,
                      const struct figure *before, const struct figure *after);
void comparison_find_circumstances(struct comparison *comparison);
void comparison_find_placement(struct comparison *comparison);
