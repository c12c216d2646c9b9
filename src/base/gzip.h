/* Compression of output whose name ends in .gz. */
#pragma once

#include <stdbool.h>

#include "base/strbuf.h"

bool gzip_is_named(const char *path);
/* Returns the content as one gzip member. Members in a row read as one content. */
struct strbuf gzip_pack(const struct strbuf *content);
