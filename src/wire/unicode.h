/* Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte-order mark. */
#pragma once

#include <stdbool.h>

#include "base/strbuf.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define UTF16_ADVICE "it is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`"

/* UTF-16 that has no mark is known by its first character, which must be ASCII. */
bool unicode_is_utf16(const void *bytes, size_t length);
/* Turns the content into UTF-8 without a mark. Half a character at the end is dropped. */
void unicode_to_utf8(struct strbuf *text);
