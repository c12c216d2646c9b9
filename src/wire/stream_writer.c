#include "wire/stream_writer.h"

#include <errno.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/file.h"
#include "base/gzip.h"

enum {
    LEVEL = 3, /* the last of the fast ones */
    GZIP_WINDOW = 16 + MAX_WBITS,
    MEMORY_LEVEL = 7,
    OUTPUT_BYTES = 32 * 1024,
};

struct stream_writer {
    int fd;
    bool gzipped;
    z_stream deflater;
};

static void *allocate(void *context, unsigned count, unsigned size)
{
    (void)context;
    return xreallocarray(NULL, count, size);
}

struct stream_writer *stream_writer_create(int fd, const char *path)
{
    struct stream_writer *writer = xmalloc(sizeof *writer);

    *writer = (struct stream_writer){fd, gzip_is_named(path), {.zalloc = allocate}};
    if (writer->gzipped)
        deflateInit2(&writer->deflater, LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY);
    return writer;
}

void stream_writer_destroy(struct stream_writer *writer)
{
    if (writer && writer->gzipped)
        deflateEnd(&writer->deflater);
    free(writer);
}

bool stream_write(struct stream_writer *writer, const void *data, size_t length,
                  enum write_extent extent)
{
    static const int flushes[] = {
        [WRITE_SOME] = Z_NO_FLUSH, [WRITE_ALL] = Z_SYNC_FLUSH, [WRITE_FINAL] = Z_FINISH};
    z_stream *deflater = &writer->deflater;
    unsigned char output[OUTPUT_BYTES];

    if (!writer->gzipped)
        return file_write_all(writer->fd, data, length);
    deflater->next_in = data;
    deflater->avail_in = (unsigned)length;
    do {
        deflater->next_out = output;
        deflater->avail_out = sizeof output;
        if (deflate(deflater, flushes[extent]) == Z_STREAM_ERROR) {
            errno = EINVAL;
            return false;
        }
        if (!file_write_all(writer->fd, output, sizeof output - deflater->avail_out))
            return false;
    } while (deflater->avail_out == 0);
    return true;
}
