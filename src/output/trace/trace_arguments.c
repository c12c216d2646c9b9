#include "output/trace/trace_arguments.h"

#include "wire/json/json_scan.h"

enum {
    DEPTH_LIMIT = 32
};

static char *text_of(const struct json_token *token)
{
    struct strbuf text = {0};

    json_add_unescaped(&text, token);
    return text.data ? text.data : xstrdup("");
}

static struct json_token object_of(const char *arguments)
{
    return (struct json_token){arguments, strlen(arguments), JSON_OBJECT};
}

static void write_scalar(const char *key, const struct json_token *value,
                         struct json_writer *writer)
{
    char *text = text_of(value);

    if (value->type == JSON_STRING)
        json_put_text(writer, key, text);
    else if (json_is_strict_number(value) || json_token_is(value, "true") ||
             json_token_is(value, "false"))
        json_put_raw(writer, key, text);
    else
        json_put_null(writer, key);
    free(text);
}

static void write_value(const char *key, const struct json_token *value, struct json_writer *writer)
{
    struct json_cursor cursor = json_inside(value);
    struct json_token name, inner;

    if (writer->depth >= DEPTH_LIMIT) {
        json_put_null(writer, key);
    } else if (value->type == JSON_ARRAY) {
        json_open_array(writer, key);
        while (json_next_item(&cursor, &inner))
            write_value(NULL, &inner, writer);
        json_close_array(writer);
    } else if (value->type == JSON_OBJECT) {
        json_open_object(writer, key);
        while (json_next_member(&cursor, &name, &inner)) {
            char *text = text_of(&name);

            write_value(text, &inner, writer);
            free(text);
        }
        json_close_object(writer);
    } else {
        write_scalar(key, value, writer);
    }
}

void trace_arguments_write(const char *arguments, struct json_writer *writer)
{
    if (arguments) {
        const struct json_token object = object_of(arguments);

        write_value("args", &object, writer);
    }
}

static bool next_series(struct json_cursor *cursor, struct json_token *name,
                        struct json_token *value)
{
    while (json_next_member(cursor, name, value))
        if (json_is_strict_number(value))
            return true;
    return false;
}

bool trace_arguments_have_series(const char *arguments)
{
    const struct json_token object = object_of(arguments ? arguments : "{}");
    struct json_cursor cursor = json_inside(&object);
    struct json_token name, value;

    return next_series(&cursor, &name, &value);
}

void trace_arguments_write_series(const char *arguments, const char *counter,
                                  struct json_writer *writer)
{
    const struct json_token object = object_of(arguments);
    struct json_token name, value;

    json_open_object(writer, "args");
    for (struct json_cursor cursor = json_inside(&object); next_series(&cursor, &name, &value);) {
        char *key = text_of(&name);

        value.type = JSON_WORD;
        write_scalar(*key ? key : counter, &value, writer);
        free(key);
    }
    json_close_object(writer);
}
