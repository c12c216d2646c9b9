/* The reply to /buffers, which a crash dump holds too. */
#pragma once

#include "source/kotekan/document.h"

bool buffers_check(const cJSON *buffers, struct error *error);
/* The latest arrival that the pipeline does not know of yet, on the server's clock; or 0. */
nanos buffers_newest_arrival(const struct pipeline *pipeline, const cJSON *buffers);
/* Takes in a document that has been checked. Returns whether any buffer came or went. */
bool buffers_read(struct pipeline *pipeline, const cJSON *buffers, nanos clock_offset);
