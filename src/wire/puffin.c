#include "wire/puffin.h"

#if HAVE_LZ4
#include <lz4.h>
#endif
#if HAVE_ZSTD
#include <zstd.h>
#endif

#include "base/bytes.h"
#include "base/strbuf.h"

enum packing {
    PACKED_NOT,
    PACKED_LZ4,
    PACKED_ZSTD,
};

/* Once it has run out, every read gives zero. */
struct bytes {
    const uint8_t *at;
    size_t left;
    bool ran_out;
};

static struct bytes take(struct bytes *from, uint64_t size)
{
    const struct bytes part = {from->at, (size_t)size};

    if (from->ran_out || size > from->left) {
        from->ran_out = true;
        from->left = 0;
        return (struct bytes){from->at, 0, true};
    }
    from->at += size;
    from->left -= (size_t)size;
    return part;
}

static uint64_t take_fixed(struct bytes *from, size_t size)
{
    const struct bytes part = take(from, size);
    uint8_t padded[8] = {0};

    memcpy(padded, part.at, part.left);
    return load_u64(padded);
}

/* Bincode's variable length: 251, 252 and 253 announce two, four and eight bytes. */
static uint64_t take_varint(struct bytes *from)
{
    const uint64_t first = take_fixed(from, 1);

    from->ran_out |= first > 253;
    return first < 251 || first > 253 ? first : take_fixed(from, (size_t)2 << (first - 251));
}

static struct puffin_text as_text(struct bytes bytes)
{
    return (struct puffin_text){(const char *)bytes.at, bytes.left};
}

static struct puffin_text take_text(struct bytes *from)
{
    return as_text(take(from, take_varint(from)));
}

static bool take_option(struct bytes *from)
{
    return take_fixed(from, 1) != 0;
}

static bool read_names(struct bytes table, const struct puffin_listener *listener)
{
    for (uint64_t left = take_varint(&table); left > 0 && !table.ran_out; left--) {
        const bool has_id = take_option(&table);
        const uint64_t id = has_id ? take_varint(&table) : 0;
        const struct puffin_text name =
            take_option(&table) ? take_text(&table) : (struct puffin_text){0};
        const struct puffin_text function = take_text(&table);

        take_text(&table);   /* the file */
        take_varint(&table); /* the line */
        if (has_id && !table.ran_out)
            listener->name(listener->context, (uint32_t)id, name.length ? name : function);
    }
    return !table.ran_out;
}

/* A scope's end lies after its children, where their size points, so no recursion is needed. */
static bool read_scopes(struct bytes stream, const struct puffin_listener *listener)
{
    while (stream.left > 0) {
        const uint64_t bracket = take_fixed(&stream, 1);
        struct puffin_scope scope;

        if (bracket == ')') {
            take(&stream, sizeof scope.end);
            continue;
        }
        scope.id = (uint32_t)take_fixed(&stream, 4);
        scope.start = (int64_t)take_fixed(&stream, 8);
        scope.data = as_text(take(&stream, take_fixed(&stream, 1)));

        const uint64_t children = take_fixed(&stream, 8);
        struct bytes ahead = stream;
        take(&ahead, children);
        if (bracket != '(' || take_fixed(&ahead, 1) != ')')
            return false;
        scope.end = (int64_t)take_fixed(&ahead, 8);
        if (ahead.ran_out)
            return false;
        listener->scope(listener->context, &scope);
    }
    return !stream.ran_out;
}

static bool read_threads(struct bytes payload, const struct puffin_listener *listener)
{
    for (uint64_t left = take_varint(&payload); left > 0 && !payload.ran_out; left--) {
        const uint64_t started = take_option(&payload) ? take_varint(&payload) : 0;
        const struct puffin_text name = take_text(&payload);
        const struct bytes stream = take(&payload, take_varint(&payload));
        for (int i = 0; i < 4; i++)
            take_varint(&payload); /* scope count, depth, first and last time */
        if (payload.ran_out)
            return false;
        listener->thread(listener->context, started, name);
        if (!read_scopes(stream, listener))
            return false;
    }
    return !payload.ran_out;
}

static bool damaged(struct error *error)
{
    return failed(error, "a puffin frame is damaged");
}

static bool too_large(struct error *error)
{
    return failed(error, "a puffin frame is over the limit of %d MiB", PUFFIN_FRAME_LIMIT >> 20);
}

#if HAVE_LZ4
static bool unpack_lz4(struct bytes packed, struct strbuf *out, struct error *error)
{
    const size_t size = (size_t)take_fixed(&packed, 4);

    if (size > PUFFIN_FRAME_LIMIT)
        return too_large(error);
    if (LZ4_decompress_safe((const char *)packed.at, strbuf_room(out, size), (int)packed.left,
                            (int)size) != (int)size)
        return damaged(error);
    strbuf_truncate(out, size);
    return true;
}
#endif

#if HAVE_ZSTD
static bool unpack_zstd(struct bytes packed, struct strbuf *out, struct error *error)
{
    ZSTD_DStream *state = ZSTD_createDStream();
    ZSTD_inBuffer in = {packed.at, packed.left, 0};
    size_t wanted = 1;

    for (bool filled = state; filled && wanted != 0 && out->length <= PUFFIN_FRAME_LIMIT;) {
        ZSTD_outBuffer room = {strbuf_room(out, ZSTD_DStreamOutSize()), ZSTD_DStreamOutSize(), 0};

        wanted = ZSTD_decompressStream(state, &room, &in);
        strbuf_truncate(out, out->length + room.pos);
        filled = !ZSTD_isError(wanted) && (room.pos == room.size || in.pos < in.size);
    }
    ZSTD_freeDStream(state);
    return out->length > PUFFIN_FRAME_LIMIT ? too_large(error) : wanted == 0 || damaged(error);
}
#endif

static bool unpack(uint64_t packing, struct bytes packed, struct strbuf *out, struct error *error)
{
#if HAVE_LZ4
    if (packing == PACKED_LZ4)
        return unpack_lz4(packed, out, error);
#endif
#if HAVE_ZSTD
    if (packing == PACKED_ZSTD)
        return unpack_zstd(packed, out, error);
#endif
    if (packing == PACKED_LZ4 || packing == PACKED_ZSTD)
        return failed(error, "its frames are packed with %s, which this build lacks",
                      packing == PACKED_LZ4 ? "lz4" : "zstd");
    strbuf_add(out, packed.at, packed.left);
    return packing == PACKED_NOT || damaged(error);
}

static bool check_version(const uint8_t *magic, struct error *error)
{
    if (memcmp(magic, "PFD", 3) != 0 || magic[3] < '0' || magic[3] > '9')
        return damaged(error);
    if (magic[3] == '4')
        return true;
    return failed(error, "its frames are PFD%c, and only PFD4 (puffin 0.19 and later) is read%s",
                  magic[3], magic[3] < '4' ? "; record it again with a newer puffin" : "");
}

static bool read_parts(uint64_t packing, struct bytes packed, struct bytes table,
                       const struct puffin_listener *listener, struct error *error)
{
    struct strbuf payload = {0};
    bool read = unpack(packing, packed, &payload, error);

    if (read) {
        const struct bytes plain = {(const uint8_t *)strbuf_text(&payload), payload.length};

        read = (read_names(table, listener) && read_threads(plain, listener)) || damaged(error);
    }
    strbuf_free(&payload);
    return read;
}

ssize_t puffin_read_frame(const uint8_t *bytes, size_t length,
                          const struct puffin_listener *listener, struct error *error)
{
    struct bytes frame = {bytes, length};

    if (take_fixed(&frame, PUFFIN_MAGIC_BYTES) == 0) /* four zeros end a file */
        return frame.ran_out ? 0 : PUFFIN_MAGIC_BYTES;
    if (!check_version(bytes, error))
        return -1;

    const uint64_t summary_size = take_fixed(&frame, 4);
    struct bytes summary = take(&frame, summary_size);
    const uint64_t packed_size = take_fixed(&frame, 4), packing = take_fixed(&frame, 1);
    const struct bytes packed = take(&frame, packed_size);
    const uint64_t table_size = take_fixed(&frame, 4);
    const struct bytes table = take(&frame, table_size);

    if (summary_size + packed_size + table_size > PUFFIN_FRAME_LIMIT) {
        too_large(error);
        return -1;
    }
    if (frame.ran_out)
        return 0;
    if (!read_parts(packing, packed, table, listener, error))
        return -1;
    listener->end(listener->context, take_varint(&summary));
    return frame.at - bytes;
}
