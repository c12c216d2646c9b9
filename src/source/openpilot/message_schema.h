/* The schema of an openpilot checkout, and the fields in it that the user follows. */
#pragma once

#include "source/openpilot/envelope.h"
#include "wire/capnp/path.h"

#define DEVICE_CHECKOUT "/data/openpilot"

enum {
    FOLLOWED_FIELD_LIMIT = 64,
    SERVICE_NAME_SIZE = 256
};

/* SERVICE or SERVICE.FIELD. */
struct message_field {
    const struct capnp_field *service; /* a member of the Event's union */
    struct capnp_path path;            /* from the Event */
    const char *name;                  /* within the service, once it is followed: "position.x.3" */
};

/* It does not change once the monitor has it, so any thread may read it. */
struct message_schema {
    struct capnp_schema types;
    const struct capnp_type *event; /* NULL without a schema */
    struct error problem;           /* and then why */
    ARRAY(struct message_field) followed;
};

/* Blocks. Whether or not it finds a schema, the result can be used, and must be freed. */
bool message_schema_load(struct message_schema *schema, const char *checkout);
void message_schema_free(struct message_schema *schema);

/* These need a schema. The failure names the nearest field that there is. */
bool message_schema_find(const struct message_schema *schema, const char *text,
                         struct message_field *field, struct error *error);
bool message_schema_follow(struct message_schema *schema, const char *text, struct error *error);

static inline struct capnp_value message_schema_read(const struct message_schema *schema,
                                                     const struct envelope *envelope)
{
    return capnp_value_of(schema->event, envelope->event);
}

/* These accept NULL for a schema. */
bool message_schema_follows(const struct message_schema *schema, unsigned tag);
/* What a log's messages with that tag are called. Returns `out`. */
char *message_schema_service(const struct message_schema *schema, unsigned tag,
                             char out[SERVICE_NAME_SIZE]);
