/* Where the fields of a struct lie, by the rules that Cap'n Proto's encoding fixes for good. */
#pragma once

#include "wire/capnp/schema.h"

/*
 * Fills in the offsets and tags of a struct and its groups. On entry the fields of a union have any
 * tag but CAPNP_NONE, and no ordinal reaches CAPNP_FIELD_LIMIT. Fails unless the ordinals count up
 * from 0.
 */
bool capnp_lay_out(struct capnp_type *type, struct error *error);
