/* The schema that the options call for. */
#pragma once

#include "cli/options/options.h"
#include "source/openpilot/message_schema.h"

/*
 * Loads it, follows the fields and gives it to the session's configuration. Returns the exit
 * status, having reported any failure. Free the schema either way.
 */
int input_load_schema(struct options *options, struct message_schema *schema);
