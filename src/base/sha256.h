/* SHA-256 (FIPS 180-4), as the hexadecimal text that sha256sum prints. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    SHA256_TEXT_SIZE = 65
};

void sha256_of(const void *data, size_t length, char out[SHA256_TEXT_SIZE]);
/* Blocks. Leaves `out` alone, and returns false, unless it can read a regular file. */
bool sha256_of_file(const char *path, char out[SHA256_TEXT_SIZE]);
