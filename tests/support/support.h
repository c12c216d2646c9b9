/* What every unit test includes: cmocka, fixtures, and seeded randomness. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "base/strbuf.h"

/* NaN is close only to NaN. */
#define assert_close(actual, expected, tolerance)                                                  \
    check_close(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_close(double actual, double expected, double tolerance, const char *what,
                 const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* The paths that these return stay valid until the program ends. */

/* Under the project's tests/data/. */
PRINTF_LIKE(1) const char *fixture_path(const char *format, ...);
/* Under ../shared/data/. Without that folder it is among the samples, or the test skips. */
PRINTF_LIKE(1) const char *shared_path(const char *format, ...);
/* Under a private folder that is removed at exit. Parent folders are made. */
PRINTF_LIKE(1) const char *scratch_path(const char *format, ...);

/* The content of a file, decompressed. The caller frees it. */
struct strbuf load_file(const char *path);
/* Both return `path`. */
const char *store_file(const char *path, const void *data, size_t length);
const char *store_text(const char *path, const char *text);

/* SplitMix64: the same seed gives the same numbers everywhere. */
uint64_t random_next(uint64_t *state);
size_t random_below(uint64_t *state, size_t bound);
double random_fraction(uint64_t *state);
/* Overwrites, inserts, removes or cuts at a few places. */
void random_mutate(uint64_t *state, struct strbuf *data);
