/* The reply to /buffers, which a crash dump holds too. */
#pragma once

#include "source/kotekan/document.h"

/*
 * A copy of the text, which a NUL must follow, with each list such as [0, 1, 1] made "011". A deep
 * buffer has thousands of flags for each stage, and parsing them as values costs ten times as much.
 * The caller frees it.
 */
char *buffers_pack(const char *text, size_t *length);
bool buffers_check(const cJSON *buffers, struct error *error);
/* The latest arrival that the pipeline does not know of yet, on the server's clock; or 0. */
nanos buffers_newest_arrival(const struct pipeline *pipeline, const cJSON *buffers);
/* Takes in a document that has been checked. Returns whether any buffer came or went. */
bool buffers_read(struct pipeline *pipeline, const cJSON *buffers, nanos clock_offset);
