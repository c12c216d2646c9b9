/*
 * The types of Cap'n Proto's schema files, with the offsets that its compiler would give them.
 * Annotations and the methods of interfaces are skipped. Each use of a generic struct is a type of
 * its own, so a reader meets no parameters.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

enum {
    CAPNP_SCHEMA_BYTE_LIMIT = 4 << 20, /* of all the files together */
    CAPNP_FILE_LIMIT = 256,
    CAPNP_FIELD_LIMIT = 1024,  /* in one struct, with its groups */
    CAPNP_NESTING_LIMIT = 64,  /* of declarations, of expressions, and of a message's values */
    CAPNP_STEP_LIMIT = 1 << 20 /* of work, once generics and constants are expanded */
};

/* The order matters: those from CAPNP_TEXT on are behind a pointer. */
enum capnp_kind {
    CAPNP_VOID,
    CAPNP_BOOL,
    CAPNP_INT,
    CAPNP_UINT,
    CAPNP_FLOAT,
    CAPNP_ENUM,
    CAPNP_GROUP, /* or a named union: its fields lie in the struct around it */
    CAPNP_TEXT,
    CAPNP_DATA,
    CAPNP_LIST,
    CAPNP_STRUCT,
    CAPNP_OPAQUE, /* AnyPointer, or an interface */
};

enum {
    CAPNP_NONE = -1
};

struct capnp_type {
    enum capnp_kind kind;
    unsigned bits;    /* that a number takes */
    const char *name; /* without the names of what it is declared in */
    size_t count;     /* of fields or enumerants */
    union {
        struct capnp_field *fields; /* in the order in which they are written */
        const char **enumerants;
        const struct capnp_type *element;
    };
    int tag_offset;  /* in bits, of the tag that tells which field of its union is set; or none */
    int tag_ordinal; /* none, except in the old style of union that has a number of its own */
};

struct capnp_field {
    const char *name;
    const char *comment; /* that follows it on its line, or NULL */
    struct capnp_type *type;
    const struct capnp_constant *initial; /* its default; NULL for zero or empty */
    uint32_t offset;                      /* in bits of the data, or else in pointers */
    int16_t ordinal;                      /* a group has the lowest of those in it */
    int16_t tag;                          /* none outside a union */
};

/* A value that is written in the schema. */
struct capnp_constant {
    uint64_t bits; /* of a number, as it would be stored */
    const char *bytes;
    const struct capnp_constant *items; /* a list's elements, or the fields that a struct sets */
    size_t count;                       /* of bytes or items */
    const struct capnp_field *field;    /* that this one is the value of */
};

struct capnp_definition {
    const char *name; /* with those around it: "CarState.Button" */
    const struct capnp_type *type;
};

struct capnp_schema {
    ARRAY(struct capnp_definition) structs; /* that the first file declares */
    struct arena arena;
};

/*
 * Reads the file, and those of its imports that its types need. An import that starts with a slash
 * is looked for in `folders`, which ends with NULL. Free the schema whether or not this succeeds.
 */
bool capnp_schema_load(struct capnp_schema *schema, const char *path, const char *const *folders,
                       struct error *error);
void capnp_schema_free(struct capnp_schema *schema);

/* These return NULL if there is none. */
const struct capnp_type *capnp_schema_struct(const struct capnp_schema *schema, const char *name);
static inline const struct capnp_field *capnp_field_named(const struct capnp_type *type,
                                                          const char *name)
{
    for (size_t i = 0; i < type->count; i++)
        if (strcmp(type->fields[i].name, name) == 0)
            return &type->fields[i];
    return NULL;
}

const struct capnp_field *capnp_field_tagged(const struct capnp_type *type, unsigned tag);

static inline bool capnp_has_fields(const struct capnp_type *type)
{
    return type->kind == CAPNP_STRUCT || type->kind == CAPNP_GROUP;
}

/* A flag and an enum count as numbers. */
static inline bool capnp_is_number(const struct capnp_type *type)
{
    return type->bits > 0;
}
