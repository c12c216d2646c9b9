/*
 * The one JSON encoder. Its output is always valid: bad UTF-8 is repaired, control characters are
 * escaped, and NaN and the infinities become null. `key` is NULL outside an object.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/strbuf.h"

struct json_writer {
    struct strbuf *out;
    bool indented; /* by two spaces; otherwise everything is on one line */
    bool after_value;
    unsigned depth;
};

void json_open_object(struct json_writer *writer, const char *key);
void json_close_object(struct json_writer *writer);
void json_open_array(struct json_writer *writer, const char *key);
void json_close_array(struct json_writer *writer);

void json_put_null(struct json_writer *writer, const char *key);
void json_put_bool(struct json_writer *writer, const char *key, bool value);
void json_put_integer(struct json_writer *writer, const char *key, int64_t value);
/* With as many digits as it takes to read the same double back. */
void json_put_number(struct json_writer *writer, const char *key, double value);
/* With at most `decimals` (up to nine) decimals. */
void json_put_rounded(struct json_writer *writer, const char *key, double value, int decimals);
/* NULL becomes null. */
void json_put_text(struct json_writer *writer, const char *key, const char *text);
/* Text that has no NUL at its end, and may have some within. */
void json_put_bytes(struct json_writer *writer, const char *key, const char *bytes, size_t length);
/* `json` must already be a valid value. */
void json_put_raw(struct json_writer *writer, const char *key, const char *json);
