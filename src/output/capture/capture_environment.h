/* The part of a capture that says where it was taken, and of which source code. */
#pragma once

#include "output/capture/capture.h"
#include "wire/json/json_writer.h"

/* Fails unless the folder is a checkout that a capture can describe. */
bool capture_check_source_root(const char *root, struct error *error);
/* Reads files and runs git, so it blocks. `began` is on the wall clock; `origin` may be NULL. */
void capture_write_environment(struct json_writer *json, const struct capture_context *context,
                               const struct origin_row *origin, nanos began);
