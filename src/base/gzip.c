#include "base/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/text.h"

enum {
    GZIP_WRAPPER = 16, /* added to the window's bits */
    MEMORY_LEVEL = 8,
    STEP = 1 << 16,
};

bool gzip_is_named(const char *path)
{
    return path && text_has_extension(path, ".gz");
}

struct strbuf gzip_pack(const struct strbuf *content)
{
    z_stream state = {.next_in = (const Bytef *)strbuf_text(content),
                      .avail_in = (uInt)content->length};
    struct strbuf packed = {0};
    int result = deflateInit2(&state, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY);

    while (result == Z_OK) {
        state.next_out = (Bytef *)strbuf_room(&packed, STEP);
        state.avail_out = STEP;
        result = deflate(&state, Z_FINISH);
        strbuf_truncate(&packed, state.total_out);
    }
    deflateEnd(&state);
    return packed;
}
