/* Tells traces from other files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * `head` is the start of the content, decompressed: 4 KiB unless the file is shorter. True also
 * for the kinds of trace that can only be named, so that their reader can say how to convert them.
 */
bool trace_recognise(const uint8_t *head, size_t length);
/* Whether the folder itself holds the files of one s6 run. */
bool trace_is_run_folder(const char *path);
