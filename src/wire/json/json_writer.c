#include "wire/json/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

static void add_escaped(struct strbuf *out, const char *text)
{
    for (;;) {
        const char *start = text;

        while (is_plain(*text))
            text++;
        strbuf_add(out, start, (size_t)(text - start));
        if (!*text)
            break;

        const uint32_t character = text_decode(&text);
        if (character == '"' || character == '\\')
            strbuf_format(out, "\\%c", (char)character);
        else if (text_is_control(character))
            strbuf_format(out, "\\u%04" PRIx32, character);
        else
            text_encode(out, character);
    }
}

static void add_quoted(struct strbuf *out, const char *text)
{
    strbuf_add_char(out, '"');
    add_escaped(out, text);
    strbuf_add_char(out, '"');
}

static void new_line(const struct json_writer *writer)
{
    if (!writer->indented)
        return;
    strbuf_add_char(writer->out, '\n');
    strbuf_repeat(writer->out, ' ', 2 * (size_t)writer->depth);
}

static void begin_value(struct json_writer *writer, const char *key)
{
    if (writer->depth > 0) {
        if (writer->after_value)
            strbuf_add_char(writer->out, ',');
        new_line(writer);
    }
    if (key) {
        add_quoted(writer->out, key);
        strbuf_add_text(writer->out, writer->indented ? ": " : ":");
    }
    writer->after_value = true;
}

static void open_nested(struct json_writer *writer, const char *key, char bracket)
{
    begin_value(writer, key);
    strbuf_add_char(writer->out, bracket);
    writer->depth++;
    writer->after_value = false;
}

static void close_nested(struct json_writer *writer, char bracket)
{
    writer->depth--;
    if (writer->after_value)
        new_line(writer);
    strbuf_add_char(writer->out, bracket);
    writer->after_value = true;
}

void json_open_object(struct json_writer *writer, const char *key)
{
    open_nested(writer, key, '{');
}

void json_close_object(struct json_writer *writer)
{
    close_nested(writer, '}');
}

void json_open_array(struct json_writer *writer, const char *key)
{
    open_nested(writer, key, '[');
}

void json_close_array(struct json_writer *writer)
{
    close_nested(writer, ']');
}

void json_put_raw(struct json_writer *writer, const char *key, const char *json)
{
    begin_value(writer, key);
    strbuf_add_text(writer->out, json);
}

void json_put_null(struct json_writer *writer, const char *key)
{
    json_put_raw(writer, key, "null");
}

void json_put_bool(struct json_writer *writer, const char *key, bool value)
{
    json_put_raw(writer, key, value ? "true" : "false");
}

void json_put_integer(struct json_writer *writer, const char *key, int64_t value)
{
    char text[NUMBER_TEXT_SIZE];

    if (value > INT32_MIN && value < INT32_MAX)
        number_print(text, (double)value, 0);
    else
        snprintf(text, sizeof text, "%" PRId64, value);
    json_put_raw(writer, key, text);
}

void json_put_number(struct json_writer *writer, const char *key, double value)
{
    char text[NUMBER_TEXT_SIZE];

    if (!isfinite(value)) {
        json_put_null(writer, key);
    } else if (fabs(value) < 0x1p53 && value == floor(value)) {
        json_put_integer(writer, key, (int64_t)value);
    } else {
        for (int digits = 15; digits <= 17; digits++) {
            snprintf(text, sizeof text, "%.*g", digits, value);
            if (strtod(text, NULL) == value)
                break;
        }
        json_put_raw(writer, key, text);
    }
}

void json_put_rounded(struct json_writer *writer, const char *key, double value, int decimals)
{
    char text[NUMBER_TEXT_SIZE];

    if (!(fabs(value) < 1e9) || value == floor(value)) {
        json_put_number(writer, key, value);
        return;
    }
    size_t length = number_print(text, value, decimals);
    while (decimals > 0 && text[length - 1] == '0')
        length--;
    text[length - (text[length - 1] == '.')] = '\0';
    json_put_raw(writer, key, text);
}

void json_put_text(struct json_writer *writer, const char *key, const char *text)
{
    if (!text) {
        json_put_null(writer, key);
        return;
    }
    begin_value(writer, key);
    add_quoted(writer->out, text);
}

void json_put_bytes(struct json_writer *writer, const char *key, const char *bytes, size_t length)
{
    struct strbuf copy = {0};

    strbuf_add(&copy, bytes, length);
    json_put_raw(writer, key, "\"");
    for (size_t done = 0; copy.data && done <= length; done += strlen(copy.data + done) + 1) {
        if (done > 0)
            strbuf_add_text(writer->out, "\\u0000");
        add_escaped(writer->out, copy.data + done);
    }
    strbuf_add_char(writer->out, '"');
    strbuf_free(&copy);
}
