/* A failure on its way up to whoever can show it, worded as "what failed: why". */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

struct error {
    char text[512];
};

PRINTF_LIKE(2) void error_set(struct error *error, const char *format, ...);
/* Appends ": " and the text of errno, which it preserves. */
PRINTF_LIKE(2) void error_set_errno(struct error *error, const char *format, ...);
/* Puts "CONTEXT: " in front of the message. */
PRINTF_LIKE(2) void error_prefix(struct error *error, const char *format, ...);

/* For `return failed(error, ...)`. Macros, so that static analysis sees the false. */
#define failed(...) (error_set(__VA_ARGS__), false)
#define failed_errno(...) (error_set_errno(__VA_ARGS__), false)
#define failed_within(...) (error_prefix(__VA_ARGS__), false)
