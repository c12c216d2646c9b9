/* Loads from a mapped file that someone else may truncate at any moment, which raises SIGBUS. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Takes SIGBUS, or takes it back from whoever has set a handler since. A signal that is not about
 * a guarded load goes on to that handler.
 */
void queue_guard_install(void);

/* Loads each word atomically, in order. Returns false if the file no longer reaches that far. */
bool queue_guard_load(const uint64_t *mapped, size_t count, uint64_t *out);
