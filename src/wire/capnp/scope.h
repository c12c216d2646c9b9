/* What the names in schema files mean. A file is read when a name first leads into it. */
#pragma once

#include "base/map.h"
#include "wire/capnp/schema.h"
#include "wire/capnp/syntax.h"

/*
 * A declaration with the generic parameters bound, its own and those around it; or a built-in type.
 * There is one for each meaning, so they compare by address.
 */
struct scope {
    const struct declaration *declaration; /* NULL for a built-in type */
    struct scope *outer;                   /* NULL for a file */
    struct scope **arguments;              /* one for each parameter; NULL if none is bound */
    const char *path;                      /* of the file that declares it */
    struct scope *element;                 /* of a list */
    struct scope *list;                    /* of these, once there is one */
    struct scope *target;                  /* of an alias, once it is known */
    struct capnp_type *type;               /* once it is made */
};

struct resolver {
    const char *const *folders;
    struct arena *kept;   /* for the built-in types, which outlive it */
    struct arena scratch; /* for all else */
    struct map files, children, scopes, builtins;
    size_t bytes, steps, depth;
    struct error *error;
};

/* These return NULL on failure. */
struct scope *scope_of_file(struct resolver *resolver, const char *path);
struct scope *scope_resolve(struct resolver *resolver, struct scope *within,
                            const struct expression *expression);
/* Of a declaration in `outer`, with its parameters unbound. */
struct scope *scope_of(struct resolver *resolver, struct scope *outer,
                       const struct declaration *declaration);

/* Counts a step and a level against the limits. If it succeeds, the caller lowers the depth. */
bool resolver_descend(struct resolver *resolver, const struct scope *within, unsigned line);
/* Puts the file and the line before the message. */
void resolver_blame(struct resolver *resolver, const struct scope *within, unsigned line);
#define resolver_failed(resolver, within, line, ...)                                               \
    (error_set((resolver)->error, __VA_ARGS__), resolver_blame(resolver, within, line), false)

void resolver_free(struct resolver *resolver);
