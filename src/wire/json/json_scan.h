/*
 * JSON read where it lies, with no allocation and no loss of digits. It is as lenient as trace
 * viewers are: commas may be missing or spare, and a nested value need only balance.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/strbuf.h"

enum json_type {
    JSON_ABSENT,
    JSON_STRING,
    JSON_WORD, /* a number, true, false or null */
    JSON_OBJECT,
    JSON_ARRAY,
};

struct json_token {
    const char *text; /* a string without its quotes; an object or array with its brackets */
    size_t length;
    enum json_type type;
    bool escaped;
};

enum json_state {
    JSON_GOOD,
    JSON_SHORT, /* the text ended inside a value */
    JSON_BAD,   /* `at` is the byte that made no sense */
};

/* A NUL must follow the text, at `end` or later. */
struct json_cursor {
    const char *at, *end;
    enum json_state state;
};

/* How far a value of any size has been skipped. All zero is just before it. */
struct json_skip {
    size_t depth;
    bool in_string;
};

/* A cursor just after the opening bracket of an object or an array. */
static inline struct json_cursor json_inside(const struct json_token *token)
{
    return (struct json_cursor){token->text + 1, token->text + token->length};
}

/* Skips white space, and returns the next byte without taking it. */
static inline char json_peek(struct json_cursor *cursor)
{
    const char *at = cursor->at;

    while (*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    cursor->at = at;
    return *at;
}

/* These return false after the closing bracket, and also when the state is no longer good. */
bool json_next_member(struct json_cursor *cursor, struct json_token *key, struct json_token *value);
bool json_next_item(struct json_cursor *cursor, struct json_token *value);
/* Half of json_next_member: stops after the colon. */
bool json_next_key(struct json_cursor *cursor, struct json_token *key);

bool json_take_value(struct json_cursor *cursor, struct json_token *value);
/* For a string, object or array. After JSON_SHORT it can go on from `at` in a longer text. */
bool json_skip_value(struct json_cursor *cursor, struct json_skip *skip);

static inline bool json_token_is(const struct json_token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, strlen(text)) == 0;
}

/* The member of that name; absent if there is none, or if `object` is no object. */
struct json_token json_find_member(const struct json_token *object, const char *name);

/* Appends a string's text with its escapes undone, or any other token as it was written. */
void json_add_unescaped(struct strbuf *out, const struct json_token *token);

#define JSON_SCALED_LIMIT INT64_C(4500000000000000000)

/*
 * A number, bare or quoted, times ten to the power of `places`, rounded to nearest straight from
 * its digits. False for anything else, and beyond JSON_SCALED_LIMIT.
 */
bool json_scaled_integer(const struct json_token *token, int places, int64_t *value);
/* Whether the token, bare or quoted, is a number by the letter of the standard. */
bool json_is_strict_number(const struct json_token *token);
