/* From the keys of a capture to its summary. */
#pragma once

#include "model/capture/capture_summary.h"
#include "wire/json/json_reader.h"

/*
 * Fails, naming the key, if one that a comparison needs is absent or if any that it reads has the
 * wrong type. The summary must be empty, and is to be freed either way.
 */
bool capture_read_keys(struct capture_summary *summary, const cJSON *document, struct error *error);
