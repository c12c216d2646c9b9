/* From a Tracy client's blocks to items that stand on their own. */
#include <math.h>
#if HAVE_LZ4
#include <lz4.h>
#endif

#include "base/bytes.h"
#include "wire/tracy/tracy.h"

enum {
    HISTORY_BYTES = 64 * 1024, /* a block may refer to this much of those before it */
    PACKED_LIMIT = TRACY_BLOCK_LIMIT + TRACY_BLOCK_LIMIT / 255 + 16,
    DESCRIPTION_HEAD = 8, /* a colour and a line */
};

struct tracy_stream {
    struct tracy_item_type types[TRACY_TYPE_LIMIT];
    bool is_compact;
    struct tracy_welcome welcome;
    tracy_listener *listener;
    void *context;

    uint32_t thread;
    uint64_t thread_tick; /* most times are counted from the one before */
    struct strbuf text, zone_name;

    size_t filled;
    char window[HISTORY_BYTES + 2 * TRACY_BLOCK_LIMIT];
};

struct tracy_stream *tracy_stream_create(const struct tracy_version *version,
                                         const struct tracy_welcome *welcome,
                                         tracy_listener *listener, void *context)
{
    struct tracy_stream *stream = xcalloc(1, sizeof *stream);

    tracy_version_list_types(version, stream->types);
    stream->is_compact = version->is_compact;
    stream->welcome = *welcome;
    stream->listener = listener;
    stream->context = context;
    return stream;
}

void tracy_stream_destroy(struct tracy_stream *stream)
{
    strbuf_free(&stream->text);
    strbuf_free(&stream->zone_name);
    free(stream);
}

static int64_t time_of(const struct tracy_stream *stream, uint64_t tick)
{
    const double time = (double)(int64_t)(tick - stream->welcome.first_tick) * stream->welcome.tick;

    return fabs(time) < 4e18 ? (int64_t)time : INT64_MIN;
}

static int64_t advance(struct tracy_stream *stream, uint64_t ticks)
{
    stream->thread_tick += ticks;
    return time_of(stream, stream->thread_tick);
}

/* In a compact stream each form counts on from where the narrower one ends. */
static uint64_t zone_ticks(const struct tracy_stream *stream, const uint8_t *at, size_t bytes)
{
    const uint64_t after_16 = UINT64_C(1) << 16, after_32 = after_16 + (UINT64_C(1) << 32);

    if (bytes < 8)
        return bytes == 2 ? load_u16(at) : load_u32(at) + after_16;
    return load_u64(at) + (stream->is_compact && (int64_t)load_u64(at) >= 0 ? after_32 : 0);
}

static void keep(struct strbuf *buffer, const char *text, size_t length)
{
    strbuf_clear(buffer);
    strbuf_add(buffer, text, length);
}

/* The function and the file end in NULs. The rest is the name, for which the function stands in. */
static void describe_zone(struct tracy_stream *stream, const struct tracy_item *item)
{
    const char *end = item->text + item->length;
    const char *function = item->text + size_min(item->length, DESCRIPTION_HEAD);
    const size_t function_length = strnlen(function, (size_t)(end - function));
    const char *name = function;

    for (int skipped = 0; skipped < 2 && name < end; name++)
        skipped += *name == '\0';
    if (name < end)
        keep(&stream->zone_name, name, (size_t)(end - name));
    else
        keep(&stream->zone_name, function, function_length);
}

static void lend(const struct strbuf *buffer, struct tracy_item *item)
{
    item->text = strbuf_text(buffer);
    item->length = buffer->length;
}

static double plot_value(struct tracy_item_type type, const uint8_t *at)
{
    if (type.role == TRACY_PLOT_INTEGER)
        return (double)(int64_t)load_u64(at);
    return type.fixed_bytes == 24 ? load_f64(at) : load_f32(at);
}

/* Returns whether the item only set the scene. */
static bool set_scene(struct tracy_stream *stream, const uint8_t *at, const struct tracy_item *item)
{
    if (item->role == TRACY_THREAD) {
        stream->thread = load_u32(at);
        stream->thread_tick = 0;
    } else if (item->role == TRACY_TIMED) {
        stream->thread_tick += load_u64(at);
    } else if (item->role == TRACY_TEXT) {
        keep(&stream->text, item->text, item->length);
    } else if (item->role == TRACY_DESCRIPTION) {
        describe_zone(stream, item);
    }
    return item->role < TRACY_ZONE_BEGIN;
}

/* `at` is the fixed part. */
static void decode(struct tracy_stream *stream, struct tracy_item_type type, const uint8_t *at,
                   struct tracy_item *item)
{
    switch (item->role) {
    case TRACY_ZONE_BEGIN:
        item->time = advance(stream, zone_ticks(stream, at, type.fixed_bytes - 8u));
        item->address = load_u64(at + type.fixed_bytes - 8);
        break;
    case TRACY_ZONE_END:
        item->time = advance(stream, zone_ticks(stream, at, type.fixed_bytes));
        break;
    case TRACY_DESCRIBED_ZONE_BEGIN:
        item->time = advance(stream, load_u64(at));
        lend(&stream->zone_name, item);
        break;
    case TRACY_FIBER_ENTER:
    case TRACY_FIBER_LEAVE:
        item->time = advance(stream, load_u64(at));
        item->address = item->role == TRACY_FIBER_ENTER ? load_u64(at + 8) : 0;
        break;
    case TRACY_PLOT_INTEGER:
    case TRACY_PLOT_REAL:
        item->address = load_u64(at);
        item->time = advance(stream, load_u64(at + 8));
        item->value = plot_value(type, at + 16);
        break;
    case TRACY_FRAME_MARK:
    case TRACY_FRAME_START:
    case TRACY_FRAME_END:
    case TRACY_CRASH:
    case TRACY_CONSTANT_MESSAGE:
        item->time = time_of(stream, load_u64(at));
        item->address = load_u64(at + 8);
        if (item->role == TRACY_CONSTANT_MESSAGE && stream->is_compact)
            item->address >>= 8;
        break;
    case TRACY_MESSAGE:
    case TRACY_ZONE_TEXT:
    case TRACY_ZONE_NAME:
        item->time = item->role == TRACY_MESSAGE ? time_of(stream, load_u64(at)) : 0;
        lend(&stream->text, item);
        break;
    case TRACY_LOCATION: /* the zone's name, or else its function's */
        item->address = load_u64(at) ? load_u64(at) : load_u64(at + 8);
        break;
    default:
        item->address = type.fixed_bytes ? load_u64(at) : 0;
    }
}

static size_t tail_length(const struct tracy_stream *stream, struct tracy_item_type type,
                          const uint8_t *at)
{
    const bool counts_on =
        stream->is_compact && (type.role == TRACY_TEXT || type.role == TRACY_SECOND_TEXT);

    if (type.length_bytes < 2)
        return type.length_bytes ? *at : 0;
    return type.length_bytes == 4 ? load_u32(at) : load_u16(at) + (counts_on ? 256u : 0);
}

static bool damaged(struct error *error)
{
    return failed(error, "its stream is damaged, or is not that of a Tracy release");
}

/* No item is split between two blocks. */
bool tracy_read_items(struct tracy_stream *stream, const uint8_t *bytes, size_t length,
                      struct error *error)
{
    for (const uint8_t *end = bytes + length; bytes < end;) {
        const struct tracy_item_type type = stream->types[*bytes++];
        const size_t head = (size_t)type.fixed_bytes + type.length_bytes;

        if (type.role == TRACY_INVALID || head > (size_t)(end - bytes))
            return damaged(error);

        struct tracy_item item = {type.role, stream->thread, .text = (const char *)bytes + head,
                                  tail_length(stream, type, bytes + type.fixed_bytes)};
        const uint8_t *fixed = bytes;
        if (item.length > (size_t)(end - bytes) - head)
            return damaged(error);
        bytes += head + item.length;
        if (set_scene(stream, fixed, &item))
            continue;
        decode(stream, type, fixed, &item);
        stream->listener(stream->context, &item);
    }
    return true;
}

/* Returns the size of the block, which lies at the end of the window; or -1. */
static int unpack(struct tracy_stream *stream, const uint8_t *packed, size_t length)
{
#if HAVE_LZ4
    if (stream->filled > sizeof stream->window - TRACY_BLOCK_LIMIT) {
        memmove(stream->window, stream->window + stream->filled - HISTORY_BYTES, HISTORY_BYTES);
        stream->filled = HISTORY_BYTES;
    }
    return LZ4_decompress_safe_usingDict((const char *)packed, stream->window + stream->filled,
                                         (int)length, TRACY_BLOCK_LIMIT, stream->window,
                                         (int)stream->filled);
#else
    (void)stream, (void)packed, (void)length;
    return -1;
#endif
}

ssize_t tracy_read_block(struct tracy_stream *stream, const uint8_t *bytes, size_t length,
                         struct error *error)
{
    const size_t packed = length < 4 ? 0 : load_u32(bytes);

    if (packed <= PACKED_LIMIT && length < 4 + packed)
        return 0;

    const int size = packed <= PACKED_LIMIT ? unpack(stream, bytes + 4, packed) : -1;
    if (size < 0) {
        damaged(error);
        return -1;
    }
    const uint8_t *block = (const uint8_t *)stream->window + stream->filled;
    stream->filled += (size_t)size;
    return tracy_read_items(stream, block, (size_t)size, error) ? (ssize_t)(4 + packed) : -1;
}
