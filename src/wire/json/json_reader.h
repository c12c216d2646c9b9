/* Whole JSON documents through cJSON, with errors that say where and lookups that cannot crash. */
#pragma once

#include <cJSON.h>

#include "base/arena.h"
#include "base/error.h"

enum {
    JSON_VALUE_LIMIT = 8000000 /* a parsed value takes up to fifty times the memory of its text */
};

/* Returns NULL unless all of `text` is one value. The caller owns the result: cJSON_Delete. */
cJSON *json_parse(const char *text, size_t length, struct error *error);
/*
 * The same, for a kind of document that has a lower limit. If there is an `arena`, it owns the
 * tree, in one block: a large tree in the heap's small pieces leaves holes among all that outlives
 * it.
 */
cJSON *json_parse_within(const char *text, size_t length, size_t value_limit, struct arena *arena,
                         struct error *error);

/* Keys are case-sensitive. Each accepts a NULL or non-object `object`. */
const cJSON *json_member(const cJSON *object, const char *key);
/* NaN unless the member is a number. */
double json_number(const cJSON *object, const char *key);
/* NULL unless the member is a string. */
const char *json_text(const cJSON *object, const char *key);
