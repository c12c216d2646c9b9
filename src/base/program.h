/* Other programs, found on PATH and started without a shell. */
#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/strbuf.h"

enum {
    PROGRAM_OUTPUT_LIMIT = 4096
};

/* It shares our terminal and standard streams, but not our handling of signals. */
bool program_start(const char *const *argv, pid_t *pid, struct error *error);

/*
 * Blocks until the program ends, and appends the first PROGRAM_OUTPUT_LIMIT bytes that it printed.
 * False unless it exits with 0 within the limit, at which it is killed with all that it started.
 */
bool program_ask(const char *const *argv, nanos limit, struct strbuf *out);
