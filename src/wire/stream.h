/*
 * The content of a file, read in order and decompressed if its first bytes say gzip, zstd or
 * bzip2. Several members in a row are one content. A file may be cut short, or still growing.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/strbuf.h"

/* "-" is standard input. Returns NULL on failure; a folder is one. */
struct stream *stream_open(const char *path, struct error *error);
void stream_close(struct stream *stream);

/*
 * Returns the bytes read; 0 at the end, though more may come if the file grows; or -1 on failure.
 * Fewer bytes than `size` do not mean the end.
 */
ssize_t stream_read(struct stream *stream, void *out, size_t size, struct error *error);
/* The same, but stops short only at the end. */
ssize_t stream_read_full(struct stream *stream, void *out, size_t size, struct error *error);
/* Appends all that is left. Fails once `out` is over `limit`, a whole number of MiB. */
bool stream_read_all(struct stream *stream, size_t limit, struct strbuf *out, struct error *error);

/* After this, a read of a pipe that has nothing yet returns 0 too, and the stream is starved. */
void stream_stop_blocking(struct stream *stream);
bool stream_is_starved(const struct stream *stream);

int stream_fd(const struct stream *stream);
/* "gzip", "zstd", "bzip2" or NULL; known after the first read. */
const char *stream_compression(const struct stream *stream);
/* After the end: whether it came in the middle of a compressed member. */
bool stream_was_cut(const struct stream *stream);
/* Whether the file has been truncated, or another with some content has taken its name. */
bool stream_was_rotated(const struct stream *stream);
/* How much of the file has been read, from 0 to 1; NaN for a pipe. */
double stream_progress(const struct stream *stream);
