/* Fields of messages as JSON Lines: what `pipetop dump` prints. */
#pragma once

#include "base/strbuf.h"
#include "source/openpilot/message_schema.h"

enum {
    MESSAGE_LINE_LIMIT = 64 << 20
};

struct dumped_field {
    const char *key; /* as the user wrote it */
    struct message_field field;
};

struct message_lines {
    const struct message_schema *schema;
    ARRAY(struct dumped_field) fields;
};

/* Borrows the text. */
bool message_lines_add(struct message_lines *lines, const char *text, struct error *error);
/* The name of the service that has this tag, if any of its fields was added; otherwise NULL. */
const char *message_lines_service(const struct message_lines *lines, unsigned tag);
/* Appends the line of a message of such a service, or on failure nothing. */
bool message_lines_write(const struct message_lines *lines, const struct envelope *envelope,
                         struct strbuf *out, struct error *error);
