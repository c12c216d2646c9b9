/* When a file was recorded, by its own word: names do not sort, and copying changes the mtime. */
#pragma once

#include <sys/types.h>

#include "monitor/files/file_kind.h"

/*
 * On the wall clock: the start of a capture or a log, and the end of a dump or an rlog. 0 if the
 * file does not say, or is too large to be asked. Blocks.
 */
nanos folder_recorded_time(const char *path, const struct file_identity *identity, off_t bytes);
