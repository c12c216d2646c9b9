/* Every kind of system that pipetop reads. */
#pragma once

#include "source/source.h"

enum {
    SOURCE_TYPE_LIMIT = 16
};

/* In the order in which they are polled. It ends with NULL. */
extern const struct source_type *const source_types[];
