/*
 * The flight recorder's list of its own files, kept in the folder as .pipetop-recorded: a line for
 * each, oldest first, of size, modification time in nanoseconds, and name. Only a file that still
 * matches its line is ever removed, so one that was renamed or edited is the user's. A list that
 * another user owns is not believed; this user's is then .pipetop-recorded-UID.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

/*
 * Lists the files just written to `dir`, and removes the oldest of the others until all together
 * take at most `limit` bytes. Blocks.
 */
bool recorder_manifest_update(const char *dir, const char *const *paths, size_t count,
                              uint64_t limit, struct error *error);
