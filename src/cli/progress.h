/* One line on a terminal's stderr that is rewritten in place. Elsewhere it shows nothing. */
#pragma once

#include "base/alloc.h"
#include "base/clock.h"

/* False until the work has taken a while, and from then on true a few times a second. */
bool progress_is_due(nanos now);
/* Skips its turn, and never waits, if the terminal is not reading. */
PRINTF_LIKE(1) void progress_show(const char *format, ...);
/* For work that cannot tell how far it is: names the files, if they are large enough for a wait. */
void progress_show_reading(const char *const *paths, size_t count);
/* Ends the work. Whatever else goes to the terminal must come after this. */
void progress_clear(void);
