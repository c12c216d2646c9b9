/* Writes content to a descriptor, plain or as one gzip member. All of it blocks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum write_extent {
    WRITE_SOME,  /* compressed content may be held back */
    WRITE_ALL,   /* whoever reads the file now can decode everything so far */
    WRITE_FINAL, /* and the file is complete */
};

/* Gzips if `path` ends in .gz. The descriptor stays the caller's. */
struct stream_writer *stream_writer_create(int fd, const char *path);
void stream_writer_destroy(struct stream_writer *writer);

/* On failure errno says why. */
bool stream_write(struct stream_writer *writer, const void *data, size_t length,
                  enum write_extent extent);
