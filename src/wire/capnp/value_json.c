#include "wire/capnp/value_json.h"

#include <ctype.h>

struct printer {
    struct json_writer *json;
    const struct capnp_path *path;
    size_t most_bytes;
};

void capnp_add_hex(struct strbuf *out, struct capnp_text bytes)
{
    static const char digits[] = "0123456789abcdef";

    for (size_t i = 0; i < bytes.length; i++) {
        const uint8_t byte = (uint8_t)bytes.bytes[i];

        strbuf_add(out, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
    }
}

static void put_data(struct json_writer *json, const char *key, struct capnp_text bytes)
{
    struct strbuf hex = {0};

    capnp_add_hex(&hex, bytes);
    json_put_text(json, key, strbuf_text(&hex));
    strbuf_free(&hex);
}

static void put_number(struct json_writer *json, const char *key, const struct capnp_value *value)
{
    const char *name = capnp_value_enumerant(value);
    char text[NUMBER_TEXT_SIZE];

    capnp_value_spell(value, text);
    if (value->type->kind == CAPNP_FLOAT && !isdigit((unsigned char)text[*text == '-']))
        name = text;
    if (name)
        json_put_text(json, key, name);
    else
        json_put_raw(json, key, text);
}

static void put_leaf(struct json_writer *json, const char *key, const struct capnp_value *value)
{
    const bool is_readable = capnp_is_readable(value);

    if (is_readable && capnp_is_number(value->type))
        put_number(json, key, value);
    else if (is_readable && value->type->kind == CAPNP_TEXT)
        json_put_bytes(json, key, value->bytes.bytes, value->bytes.length);
    else if (is_readable && value->type->kind == CAPNP_DATA)
        put_data(json, key, value->bytes);
    else
        json_put_null(json, key);
}

/* `step` is the first of the path that has not been taken. */
static bool put_value(const struct printer *printer, const char *key, struct capnp_value value,
                      size_t step);

static bool put_fields(const struct printer *printer, const char *key,
                       const struct capnp_value *parent)
{
    json_open_object(printer->json, key);
    for (size_t i = 0; i < parent->type->count; i++) {
        const struct capnp_field *field = &parent->type->fields[i];
        const struct capnp_value value = capnp_value_field(parent, field);
        /* A null member of a union is shown, to say which is set; the first is implied. */
        const bool is_hidden =
            value.presence == CAPNP_ABSENT || (value.presence == CAPNP_UNSET && field->tag <= 0);

        if (!is_hidden && !put_value(printer, field->name, value, printer->path->count))
            return false;
    }
    json_close_object(printer->json);
    return true;
}

static bool put_elements(const struct printer *printer, const char *key,
                         const struct capnp_value *list, size_t step)
{
    json_open_array(printer->json, key);
    for (size_t i = 0; i < capnp_value_length(list); i++)
        if (!put_value(printer, NULL, capnp_value_element(list, i), step))
            return false;
    json_close_array(printer->json);
    return true;
}

static bool put_value(const struct printer *printer, const char *key, struct capnp_value value,
                      size_t step)
{
    const struct capnp_path *path = printer->path;
    struct json_writer *json = printer->json;

    for (; step < path->count && !path->steps[step].every; step++)
        value = capnp_step_take(&path->steps[step], &value);
    if (json->out->length > printer->most_bytes || json->depth > CAPNP_NESTING_LIMIT)
        return false;
    if (capnp_is_readable(&value) && value.type->kind == CAPNP_LIST)
        return put_elements(printer, key, &value, size_min(step + 1, path->count));
    if (capnp_is_readable(&value) && capnp_has_fields(value.type))
        return put_fields(printer, key, &value);
    put_leaf(json, key, &value);
    return true;
}

bool capnp_put_json(struct json_writer *json, const char *key, const struct capnp_value *root,
                    const struct capnp_path *path, size_t most_bytes)
{
    return put_value(&(struct printer){json, path, most_bytes}, key, *root, 0);
}
