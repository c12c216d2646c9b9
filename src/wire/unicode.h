/* Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte-order mark. */
#pragma once

#include "base/strbuf.h"

/*
 * Turns the content into UTF-8 without a mark. UTF-16 that has no mark is known by its first
 * character, which must be ASCII. Half a character at the end is dropped.
 */
void unicode_to_utf8(struct strbuf *text);
