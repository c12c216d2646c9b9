/* The values in a message, read by its schema. They borrow both. */
#pragma once

#include "base/number.h"
#include "wire/capnp/message.h"
#include "wire/capnp/schema.h"

enum capnp_presence {
    CAPNP_SET,
    CAPNP_UNSET,   /* a null pointer, which reads as its default */
    CAPNP_ABSENT,  /* another member of its union is set, or its list is shorter */
    CAPNP_DAMAGED, /* its pointer leads out of the message, or to another kind of thing */
};

struct capnp_value {
    const struct capnp_type *type;
    enum capnp_presence presence;
    const struct capnp_constant *constant; /* if it comes from the schema, and not the message */
    union {
        uint64_t bits; /* a number, as it is stored without a default */
        struct capnp_text bytes;
        struct capnp_list list;
        struct capnp_struct fields;
    };
};

static inline struct capnp_value capnp_value_of(const struct capnp_type *type,
                                                struct capnp_struct root)
{
    return (struct capnp_value){type, .fields = root};
}

static inline bool capnp_is_readable(const struct capnp_value *value)
{
    return value->presence <= CAPNP_UNSET;
}

/* `field` is one of the struct's or the group's own. */
struct capnp_value capnp_value_field(const struct capnp_value *parent,
                                     const struct capnp_field *field);
size_t capnp_value_length(const struct capnp_value *list);
struct capnp_value capnp_value_element(const struct capnp_value *list, size_t index);

/* NaN for what is not a number. A Float32 gives the double that its shortest decimals mean. */
double capnp_value_number(const struct capnp_value *value);
/* The name of an enum's value; NULL for anything else, and for one newer than the schema. */
const char *capnp_value_enumerant(const struct capnp_value *value);
/* A number or a flag, exactly and in as few digits as that takes. Returns `out`. */
char *capnp_value_spell(const struct capnp_value *value, char out[NUMBER_TEXT_SIZE]);
