#include "base/text.h"

#include <ctype.h>
#include <langinfo.h>
#include <math.h>
#include <strings.h>
#include <wchar.h>

uint32_t text_decode(const char **cursor)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;

    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return TEXT_REPLACEMENT;

    const int following = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    uint32_t character = bytes[0] & (0x3fU >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return TEXT_REPLACEMENT;
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    if (character < smallest[following] || character > 0x10ffff || (character >> 11) == 0x1b)
        return TEXT_REPLACEMENT; /* overlong, out of range, or a surrogate */
    *cursor += following;
    return character;
}

void text_encode(struct strbuf *out, uint32_t character)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    const size_t following =
        (size_t)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    unsigned char bytes[4];

    for (size_t i = following; i > 0; i--, character >>= 6)
        bytes[i] = (unsigned char)(0x80 | (character & 0x3f));
    bytes[0] = (unsigned char)(leads[following] | character);
    strbuf_add(out, bytes, following + 1);
}

bool text_is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

bool text_locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

void text_add_safe(struct strbuf *out, const char *text)
{
    while (*text) {
        const uint32_t character = text_decode(&text);

        text_encode(out, text_is_control(character) ? '?' : character);
    }
}

/* Reads the next character as the terminal will get it, and returns its width. */
static size_t next_glyph(const char **cursor, uint32_t *character)
{
    *character = text_decode(cursor);
    if (*character >= ' ' && *character <= '~')
        return 1;

    const int width = text_is_control(*character) ? -1 : wcwidth((wchar_t)*character);
    if (width >= 0 && text_locale_is_utf8())
        return (size_t)width;
    *character = '?';
    return 1;
}

size_t text_width(const char *text)
{
    size_t cells = 0;

    for (uint32_t character; *text;)
        cells += next_glyph(&text, &character);
    return cells;
}

/* Appends glyphs while they fit, leaving the cursor on the first that does not. */
static size_t add_glyphs(struct strbuf *out, const char **cursor, size_t cells)
{
    size_t used = 0;

    for (const char *next = *cursor; *next; *cursor = next) {
        uint32_t character;
        const size_t width = next_glyph(&next, &character);

        if (used + width > cells)
            break;
        text_encode(out, character);
        used += width;
    }
    return used;
}

static size_t add_cut_mark(struct strbuf *out)
{
    strbuf_add_text(out, text_locale_is_utf8() ? "…" : "~");
    return 1;
}

size_t text_add_cut(struct strbuf *out, const char *text, size_t cells)
{
    const size_t start = out->length;
    const char *rest = text;
    size_t used = add_glyphs(out, &rest, cells);

    if (!*rest || cells == 0)
        return used;
    strbuf_truncate(out, start);
    used = add_glyphs(out, &text, cells - 1);
    return used + add_cut_mark(out);
}

size_t text_add_cut_front(struct strbuf *out, const char *text, size_t cells)
{
    size_t width = text_width(text);

    if (width <= cells || cells == 0)
        return add_glyphs(out, &text, cells);
    for (uint32_t character; width > cells - 1;)
        width -= next_glyph(&text, &character);
    const size_t mark = add_cut_mark(out);
    return mark + add_glyphs(out, &text, cells - 1);
}

void text_copy(char *out, size_t size, const char *text)
{
    size_t length = text ? strnlen(text, size - 1) : 0;

    for (int i = 0; i < 3 && length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80; i++)
        length--;
    if (length > 0)
        memcpy(out, text, length);
    out[length] = '\0';
}

void text_replace(char **slot, const char *text)
{
    if (text_equal(*slot, text))
        return;
    char *copy = text ? xstrdup(text) : NULL;
    free(*slot);
    *slot = copy;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static bool has_part_at(const char *text, char first, const char *part)
{
    for (const char *at = text; (at = strchr(at, first)); at++) {
        size_t same = 1;

        while (part[same] && tolower((unsigned char)at[same]) == tolower((unsigned char)part[same]))
            same++;
        if (!part[same])
            return true;
    }
    return false;
}

/* strcasestr spends longer on preparing its search than this does on a name. */
bool text_contains(const char *text, const char *part)
{
    const char lower = (char)tolower((unsigned char)*part),
               upper = (char)toupper((unsigned char)*part);

    return text && (!*part || has_part_at(text, lower, part) ||
                    (upper != lower && has_part_at(text, upper, part)));
}

int text_compare(const char *a, const char *b)
{
    size_t same = 0;

    while (a[same] && a[same] == b[same])
        same++;
    while (same > 0 && a[same - 1] >= '0' && a[same - 1] <= '9')
        same--;
    return strverscmp(a + same, b + same);
}

bool text_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');

    return dot && strcasecmp(dot, extension) == 0;
}

int text_index(const char *const *list, const char *text)
{
    for (int i = 0; list[i]; i++)
        if (text_equal(list[i], text))
            return i;
    return -1;
}

bool text_to_number(const char *text, double *value)
{
    char *end;

    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}
