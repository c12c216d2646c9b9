/* The values that a schema writes: the defaults of fields, and the constants that those name. */
#pragma once

#include "wire/capnp/scope.h"

/* The type must be complete, with all that it holds. What `out` points to is in the kept arena. */
bool constant_evaluate(struct resolver *resolver, struct scope *within,
                       const struct expression *expression, const struct capnp_type *type,
                       struct capnp_constant *out);
