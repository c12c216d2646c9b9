/*
 * Values as JSON, with the fields that `capnp decode` shows: of a union the member that is set,
 * and of pointers those that are not null. Void, and what is absent, damaged or opaque, is null.
 * Data is hexadecimal; an enum is its name; NaN and the infinities are text.
 */
#pragma once

#include "wire/capnp/path.h"
#include "wire/json/json_writer.h"

/*
 * Writes what is at the end of the path. Pointers may overlap or run in circles, so this fails, in
 * mid-value, once the output is over `most_bytes` or CAPNP_NESTING_LIMIT deep.
 */
bool capnp_put_json(struct json_writer *json, const char *key, const struct capnp_value *root,
                    const struct capnp_path *path, size_t most_bytes);
/* Appends two digits for each byte. */
void capnp_add_hex(struct strbuf *out, struct capnp_text bytes);
