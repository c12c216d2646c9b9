/* How commands end: exit statuses, messages on stderr, and results on stdout or in a file. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_BUDGET_BROKEN = 3,
};

/* Prints "pipetop: ..." on stderr, made safe for a terminal. */
PRINTF_LIKE(1) void report(const char *format, ...);
/* Reports the error and returns EXIT_FAILED. */
int report_failure(const struct error *error);

/* To a new file, whole or not at all, or to stdout if `path` is NULL. Returns the exit status. */
int deliver(const char *path, const struct strbuf *result);
/* The same, and for a file then prints "KIND: PATH", by which scripts learn what was saved. */
int deliver_announced(const char *path, const char *kind, const struct strbuf *result);
/* How wide a line delivered there may be: SIZE_MAX, unless it goes to a terminal. */
size_t delivery_cells(const char *path);

/* Runs before a fatal error is printed; the screen uses it to restore the terminal. */
void report_before_fatal(void (*restore)(void));
_Noreturn void report_out_of_memory(void);
