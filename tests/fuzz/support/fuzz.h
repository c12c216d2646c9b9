/* What the targets share. scripts/fuzz links this folder into each of them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "source/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file with that content, good until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);
/* Makes a frame of the model, prints it, and insists that its JSON reads back. */
void fuzz_show(const struct model *model);
/* Opens the bytes as a recording and, if they are one, shows it at a few times up to its end. */
void fuzz_play(const struct recording_format *format, const uint8_t *data, size_t size);
