/* The line by which scripts learn what was saved, and where. */
#pragma once

#include "base/strbuf.h"

/* As deliver, and for a file then prints "KIND: PATH". */
int deliver_announced(const char *path, const char *kind, const struct strbuf *result);
