#include "output/message_lines.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "wire/capnp/value_json.h"

bool message_lines_add(struct message_lines *lines, const char *text, struct error *error)
{
    struct message_field field;

    for (size_t i = 0; i < lines->fields.count; i++)
        if (text_equal(lines->fields.items[i].key, text))
            return true;
    if (!message_schema_find(lines->schema, text, &field, error))
        return false;
    *array_push(&lines->fields) = (struct dumped_field){text, field};
    return true;
}

const char *message_lines_service(const struct message_lines *lines, unsigned tag)
{
    for (size_t i = 0; i < lines->fields.count; i++)
        if (lines->fields.items[i].field.service->tag == (int)tag)
            return lines->fields.items[i].field.service->name;
    return NULL;
}

bool message_lines_write(const struct message_lines *lines, const struct envelope *envelope,
                         struct strbuf *out, struct error *error)
{
    const struct capnp_value event = message_schema_read(lines->schema, envelope);
    const size_t start = out->length;
    struct json_writer json = {.out = out};
    char stamp[NUMBER_TEXT_SIZE];

    /* As it was stored: the envelope has 0 for one that no clock can show. */
    snprintf(stamp, sizeof stamp, "%" PRIu64, capnp_u64(&envelope->event, 0));
    json_open_object(&json, NULL);
    json_put_text(&json, "service", message_lines_service(lines, envelope->tag));
    json_put_raw(&json, "logMonoTime", stamp);
    json_put_bool(&json, "valid", envelope->valid);
    for (size_t i = 0; i < lines->fields.count; i++) {
        const struct dumped_field *dumped = &lines->fields.items[i];

        if (dumped->field.service->tag == envelope->tag &&
            !capnp_put_json(&json, dumped->key, &event, &dumped->field.path,
                            start + MESSAGE_LINE_LIMIT)) {
            strbuf_truncate(out, start);
            return failed(error,
                          "cannot print %s at %s: it is over the limit of %d MiB or %d levels",
                          dumped->key, stamp, MESSAGE_LINE_LIMIT >> 20, CAPNP_NESTING_LIMIT);
        }
    }
    json_close_object(&json);
    strbuf_add_char(out, '\n');
    return true;
}
