/* Numbers as people type them: 500ms, 1m, 20Hz, 1G. */
#pragma once

#include <stdbool.h>

enum dimension {
    DIMENSION_NONE,
    DIMENSION_SECONDS,
    DIMENSION_HZ,
    DIMENSION_MIB,
};

/* The unit may be left out, and its case does not matter. */
bool quantity_parse(const char *text, enum dimension dimension, double *value);
