#include "wire/codec.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#if HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif
#if HAVE_BZIP2
#include <bzlib.h>
#endif

#include "base/alloc.h"

static void *gzip_open(void)
{
    z_stream *state = xcalloc(1, sizeof *state);

    inflateInit2(state, MAX_WBITS + 16); /* on failure, so does every step */
    return state;
}

static enum codec_result gzip_step(void *opaque, struct codec_buffers *buffers)
{
    z_stream *state = opaque;

    state->next_in = buffers->in;
    state->avail_in = (uInt)(buffers->in_end - buffers->in);
    state->next_out = buffers->out;
    state->avail_out = (uInt)(buffers->out_end - buffers->out);
    const int result = inflate(state, Z_NO_FLUSH);
    buffers->in = state->next_in;
    buffers->out = state->next_out;
    if (result == Z_STREAM_END)
        return CODEC_MEMBER_END;
    return result == Z_OK || result == Z_BUF_ERROR ? CODEC_MORE : CODEC_DAMAGED;
}

static void gzip_close(void *state)
{
    inflateEnd(state);
    free(state);
}

#if HAVE_ZSTD
/* `zstd --long` needs more than the default window. Only the part that is filled takes memory. */
static void *zstd_open(void)
{
    ZSTD_DStream *state = ZSTD_createDStream();

    if (state)
        ZSTD_DCtx_setParameter(state, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return state;
}

static enum codec_result zstd_step(void *state, struct codec_buffers *buffers)
{
    ZSTD_inBuffer in = {buffers->in, (size_t)(buffers->in_end - buffers->in), 0};
    ZSTD_outBuffer out = {buffers->out, (size_t)(buffers->out_end - buffers->out), 0};

    if (!state)
        return CODEC_DAMAGED;
    const size_t result = ZSTD_decompressStream(state, &out, &in);
    buffers->in += in.pos;
    buffers->out += out.pos;
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge ||
        ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return CODEC_WINDOW_TOO_LARGE;
    if (ZSTD_isError(result))
        return CODEC_DAMAGED;
    return result == 0 ? CODEC_MEMBER_END : CODEC_MORE;
}

static void zstd_close(void *state)
{
    ZSTD_freeDStream(state);
}
#define ZSTD_FUNCTIONS zstd_open, zstd_step, zstd_close
#else
#define ZSTD_FUNCTIONS NULL, NULL, NULL
#endif

#if HAVE_BZIP2
static void *bzip2_open(void)
{
    bz_stream *state = xcalloc(1, sizeof *state);

    BZ2_bzDecompressInit(state, 0, 0); /* on failure, so does every step */
    return state;
}

static enum codec_result bzip2_step(void *opaque, struct codec_buffers *buffers)
{
    bz_stream *state = opaque;

    state->next_in = (char *)buffers->in;
    state->avail_in = (unsigned)(buffers->in_end - buffers->in);
    state->next_out = (char *)buffers->out;
    state->avail_out = (unsigned)(buffers->out_end - buffers->out);
    const int result = BZ2_bzDecompress(state);
    buffers->in = (const uint8_t *)state->next_in;
    buffers->out = (uint8_t *)state->next_out;
    if (result == BZ_STREAM_END)
        return CODEC_MEMBER_END;
    return result == BZ_OK ? CODEC_MORE : CODEC_DAMAGED;
}

static void bzip2_close(void *state)
{
    BZ2_bzDecompressEnd(state);
    free(state);
}
#define BZIP2_FUNCTIONS bzip2_open, bzip2_step, bzip2_close
#else
#define BZIP2_FUNCTIONS NULL, NULL, NULL
#endif

static const struct codec codecs[] = {
    {"gzip", "\x1f\x8b", 0, gzip_open, gzip_step, gzip_close},
    {"zstd", "\x28\xb5\x2f\xfd", 0, ZSTD_FUNCTIONS},
    {"zstd", "\x50\x2a\x4d\x18", 0x0f, ZSTD_FUNCTIONS}, /* a skippable frame, as pzstd writes */
    {"bzip2", "BZh", 0, BZIP2_FUNCTIONS},
    {"xz", "\xfd\x37zX"},
    {"lz4", "\x04\x22\x4d\x18"},
    {"zip", "PK\x03\x04"},
    {"7z", "7z\xbc\xaf"},
};

const struct codec *codec_detect(const uint8_t *head, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        const char *magic = codecs[i].magic;

        if (length >= strlen(magic) && (head[0] & ~codecs[i].free_bits) == (uint8_t)magic[0] &&
            memcmp(head + 1, magic + 1, strlen(magic) - 1) == 0)
            return &codecs[i];
    }
    return NULL;
}
