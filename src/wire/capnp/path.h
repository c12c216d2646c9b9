/*
 * The way from a struct to a value in it: `position.x[3]`, which may be written `position.x.3`.
 * An index counts from the end if it is negative, and one that is left out means every element.
 */
#pragma once

#include "wire/capnp/value.h"

struct capnp_step {
    const struct capnp_field *field; /* NULL for a step into a list */
    int32_t index;
    bool every;
};

struct capnp_path {
    struct capnp_step steps[CAPNP_NESTING_LIMIT];
    size_t count;
    const struct capnp_type *type; /* at its end */
    bool spreads;                  /* some step goes to every element */
};

/* The failure names the nearest field that there is. */
bool capnp_path_parse(struct capnp_path *path, const struct capnp_type *root, const char *text,
                      struct error *error);
/* The step must not be one to every element. */
struct capnp_value capnp_step_take(const struct capnp_step *step, const struct capnp_value *from);
/* The path must not spread. */
struct capnp_value capnp_path_follow(const struct capnp_path *path, struct capnp_value from);

/* The field that a name which is not among them most likely meant; NULL if there is none at all. */
const char *capnp_nearest_field(const struct capnp_type *type, const char *name);
