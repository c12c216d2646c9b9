/* The words and numbers of the kernel's text files. A scan moves its cursor, within one line. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each skips blanks first, and fails on anything but a number that fits. */
bool scan_count(const char **cursor, uint64_t *value);
bool scan_signed(const char **cursor, int64_t *value);
bool scan_id(const char **cursor, int *value); /* from 0 to INT_MAX */
bool scan_decimal(const char **cursor, double *value);
/* Reads that many counts. */
bool scan_counts(const char **cursor, uint64_t *values, size_t count);

bool scan_skip(const char **cursor, size_t words);
/* Copies what fits of the next word, which ends at a blank or at `stop`. */
bool scan_word(const char **cursor, char stop, char *out, size_t size);

/* The start of the line after this one; NULL if there is none. */
const char *scan_next_line(const char *text);
/* What follows `key` on the first line that begins with it; NULL if none does, or for NULL. */
const char *scan_find(const char *text, const char *key);
/* The count that follows `key`; NaN if there is none. */
double scan_value(const char *text, const char *key);
