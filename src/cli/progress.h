/* One line on a terminal's stderr that is rewritten in place. Elsewhere it shows nothing. */
#pragma once

#include "base/alloc.h"

/* All zero is a line that is not shown yet. */
struct progress {
    size_t width; /* of what is on the terminal */
};

/* For ASCII only. Skips its turn, and never waits, if the terminal is not reading. */
PRINTF_LIKE(2) void progress_show(struct progress *progress, const char *format, ...);
void progress_clear(struct progress *progress);
