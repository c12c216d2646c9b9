/*
 * Text from outside: any bytes, kept as they came and made harmless only where they are written.
 * Everything bound for a terminal passes through text_add_safe or text_add_cut.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/strbuf.h"

enum {
    TEXT_REPLACEMENT = 0xfffd
};

/* Reads one character and moves on. A byte that is not UTF-8 gives TEXT_REPLACEMENT. */
uint32_t text_decode(const char **cursor);
void text_encode(struct strbuf *out, uint32_t character);
/* C0, DEL, C1, and the characters that break lines or reorder their neighbours. */
bool text_is_control(uint32_t character);
/* Whether the locale's character set is UTF-8. If not, only ASCII is drawn. */
bool text_locale_is_utf8(void);

/* Appends valid UTF-8, with '?' for each control character. */
void text_add_safe(struct strbuf *out, const char *text);
/* Terminal cells that the text takes once made safe. */
size_t text_width(const char *text);
/* Appends safe text of at most `cells` cells, marking a cut. Returns the cells used. */
size_t text_add_cut(struct strbuf *out, const char *text, size_t cells);
/* The same, but keeps the end, which tells paths and dotted names apart. */
size_t text_add_cut_front(struct strbuf *out, const char *text, size_t cells);

/* Copies what fits in `size` bytes without splitting a character. NULL copies as empty. */
void text_copy(char *out, size_t size, const char *text);
/* Replaces the heap string at `slot`, unless it is already equal. Either may be NULL. */
void text_replace(char **slot, const char *text);

/* Equality in which NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* In any case of ASCII's letters. NULL contains nothing. */
bool text_contains(const char *text, const char *part);
/* As strverscmp, and quick where both begin alike. */
int text_compare(const char *a, const char *b);
/* The extension has its dot, and matches in any case. */
bool text_has_extension(const char *path, const char *extension);
/* The position of `text` in a NULL-terminated list, or -1. */
int text_index(const char *const *list, const char *text);
/* Accepts only a whole, finite decimal number. */
bool text_to_number(const char *text, double *value);

/* The ending of an English noun for that many. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
