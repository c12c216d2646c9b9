#include "source/trace/detect.h"

#include <string.h>

#include "wire/puffin.h"
#include "wire/unicode.h"

static bool starts_with(const uint8_t *head, size_t length, const char *magic)
{
    return length >= strlen(magic) && memcmp(head, magic, strlen(magic)) == 0;
}

static size_t skip_blanks(const uint8_t *head, size_t length, size_t at)
{
    while (at < length && head[at] && strchr(" \t\r\n", head[at]))
        at++;
    return at;
}

/* A Perfetto trace is field 1 over and over, whose tag is a newline, with which JSON may start. */
static bool is_protobuf(const uint8_t *head, size_t length)
{
    bool binary = false;
    size_t at = 0;

    for (size_t i = 0; i < length && i < 256; i++)
        binary |= head[i] < '\t';
    while (binary && at < length) {
        size_t size = 0;

        if (head[at++] != '\n')
            return false;
        for (unsigned shift = 0; at < length && shift < 28; shift += 7) {
            size |= (size_t)(head[at] & 0x7f) << shift;
            if (head[at++] < 0x80)
                break;
        }
        at += size;
    }
    return binary;
}

/* Whether the first line is a header of tracy-csvexport that has this column. */
static bool has_tracy_column(const uint8_t *head, size_t length, const char *column)
{
    const uint8_t *newline = memchr(head, '\n', length);
    const size_t quote = starts_with(head, length, "\"");

    length = newline ? (size_t)(newline - head) : length;
    return starts_with(head + quote, length - quote, "name") &&
           memmem(head, length, "src_line", strlen("src_line")) &&
           memmem(head, length, column, strlen(column));
}

enum trace_syntax trace_syntax_of(const uint8_t *head, size_t length, size_t *start)
{
    static const struct {
        const char *magic;
        enum trace_syntax syntax;
    } magics[] = {
        {PUFFIN_MAGIC, TRACE_SYNTAX_PUFFIN}, {"tr\xfdP", TRACE_SYNTAX_TRACY},
        {"tlZ\x04", TRACE_SYNTAX_TRACY},     {"tZst", TRACE_SYNTAX_TRACY},
        {"\xff\xfe", TRACE_SYNTAX_UTF16},    {"\xfe\xff", TRACE_SYNTAX_UTF16},
    };

    for (size_t i = 0; i < COUNT_OF(magics); i++) {
        *start = strlen(magics[i].magic);
        if (starts_with(head, length, magics[i].magic))
            return magics[i].syntax;
    }
    *start = starts_with(head, length, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    if (is_protobuf(head, length))
        return TRACE_SYNTAX_PERFETTO;
    if (has_tracy_column(head + *start, length - *start, "exec_time_ns"))
        return TRACE_SYNTAX_TRACY_ROWS;
    if (has_tracy_column(head + *start, length - *start, "total_ns"))
        return TRACE_SYNTAX_TRACY_TOTALS;

    const size_t first = skip_blanks(head, length, *start);
    const bool is_json = first == length || head[first] == '[' || head[first] == '{';
    return is_json ? TRACE_SYNTAX_JSON : TRACE_SYNTAX_UNKNOWN;
}

/* The events themselves may come later than the head, after one of the other keys. */
static bool has_trace_key(const uint8_t *head, size_t length)
{
    static const char *const keys[] = {
        "\"traceEvents\"",       "\"ph\"",        "\"event_type\"",  "\"displayTimeUnit\"",
        "\"systemTraceEvents\"", "\"otherData\"", "\"stackFrames\"", "\"deviceProperties\"",
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (memmem(head, length, keys[i], strlen(keys[i])))
            return true;
    return false;
}

/* As a trace is when its writer has only just opened it. */
static bool is_empty_array(const uint8_t *head, size_t length, size_t start)
{
    size_t at = skip_blanks(head, length, start);

    if (at == length || head[at] != '[')
        return false;
    at = skip_blanks(head, length, at + 1);
    return at == length || head[at] == ']';
}

bool trace_recognise(const uint8_t *head, size_t length)
{
    size_t start;
    const enum trace_syntax syntax = trace_syntax_of(head, length, &start);

    if (syntax == TRACE_SYNTAX_JSON)
        return has_trace_key(head, length) || is_empty_array(head, length, start);
    return syntax != TRACE_SYNTAX_UNKNOWN && syntax != TRACE_SYNTAX_UTF16;
}
