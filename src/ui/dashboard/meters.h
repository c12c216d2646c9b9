/* The machine's cores and memory as bars, in the lines under the header's first. */
#pragma once

#include "base/number.h"
#include "model/system/machine.h"
#include "ui/term/canvas.h"

enum {
    MEMORY_TEXT_SIZE = 2 * NUMBER_TEXT_SIZE
};

/* As "1.2G/7.7G". */
const char *meters_format_memory(char text[MEMORY_TEXT_SIZE], double used_mib, double total_mib);
/* Returns the lines that it took, which is at least one and at most the area's. */
int meters_draw(const struct system_row *system, struct area area);
