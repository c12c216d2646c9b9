#include "wire/proc/proc_scan.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool ends_word(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\0';
}

static const char *after_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

bool scan_count(const char **cursor, uint64_t *value)
{
    const char *text = after_blanks(*cursor);
    uint64_t total = 0;

    if (!is_digit(*text))
        return false;
    for (; is_digit(*text); text++)
        if (__builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, *text - '0', &total))
            return false;
    *cursor = text;
    *value = total;
    return true;
}

bool scan_signed(const char **cursor, int64_t *value)
{
    const char *text = after_blanks(*cursor);
    const bool negative = *text == '-';
    uint64_t size;

    text += negative;
    if (!is_digit(*text) || !scan_count(&text, &size) || size > INT64_MAX)
        return false;
    *cursor = text;
    *value = negative ? -(int64_t)size : (int64_t)size;
    return true;
}

bool scan_id(const char **cursor, int *value)
{
    uint64_t count;

    if (!scan_count(cursor, &count) || count > INT_MAX)
        return false;
    *value = (int)count;
    return true;
}

bool scan_decimal(const char **cursor, double *value)
{
    uint64_t whole;
    double fraction = 0, scale = 1;

    if (!scan_count(cursor, &whole))
        return false;
    if (**cursor == '.')
        while (is_digit(*++*cursor))
            if (scale < 1e15) {
                fraction = 10 * fraction + (**cursor - '0');
                scale *= 10;
            }
    *value = ((double)whole * scale + fraction) / scale;
    return true;
}

bool scan_counts(const char **cursor, uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!scan_count(cursor, &values[i]))
            return false;
    return true;
}

bool scan_skip(const char **cursor, size_t words)
{
    for (const char *text = *cursor; words > 0; words--) {
        text = after_blanks(text);
        if (ends_word(*text))
            return false;
        while (!ends_word(*text))
            text++;
        *cursor = text;
    }
    return true;
}

bool scan_word(const char **cursor, char stop, char *out, size_t size)
{
    const char *text = after_blanks(*cursor);
    size_t length = 0;

    for (; !ends_word(*text) && *text != stop; text++)
        if (length + 1 < size)
            out[length++] = *text;
    out[length] = '\0';
    *cursor = text;
    return length > 0;
}

const char *scan_next_line(const char *text)
{
    const char *end = strchr(text, '\n');

    return end && end[1] ? end + 1 : NULL;
}

const char *scan_find(const char *text, const char *key)
{
    const size_t length = strlen(key);

    for (const char *line = text; line; line = scan_next_line(line))
        if (*line == *key && strncmp(line, key, length) == 0)
            return line + length;
    return NULL;
}

double scan_value(const char *text, const char *key)
{
    const char *cursor = scan_find(text, key);
    uint64_t value;

    return cursor && scan_count(&cursor, &value) ? (double)value : NAN;
}
