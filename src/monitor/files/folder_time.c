#include "monitor/files/folder_time.h"

#include "base/text.h"
#include "wire/stream.h"
#include "wire/unicode.h"

enum {
    READ_STEP = 64 << 10,
    CAPTURE_SEARCH_LIMIT = 32 << 20,
    RECORDING_LIMIT = 16 << 20, /* a recording must be read whole to learn its time */
    COMPRESSED_RECORDING_LIMIT = 2 << 20,
};

static void read_start(const char *path, size_t limit, struct strbuf *text)
{
    struct error error;
    struct stream *stream = stream_open(path, &error);

    for (ssize_t got = 1; stream && got > 0 && text->length < limit;) {
        got = stream_read_full(stream, strbuf_room(text, READ_STEP), READ_STEP, &error);
        strbuf_truncate(text, text->length + (got > 0 ? (size_t)got : 0));
    }
    stream_close(stream);
    unicode_to_utf8(text);
}

/* The first time given under that key. Inside a JSON string its quotes would be escaped. */
static nanos find_time(const char *path, const char *quoted_key, size_t limit)
{
    struct strbuf text = {0};
    char value[TIME_TEXT_SIZE];
    nanos time = 0;

    read_start(path, limit, &text);
    const char *at = strstr(strbuf_text(&text), quoted_key);
    if (at) {
        at += strlen(quoted_key);
        text_copy(value, sizeof value, at + strspn(at, " \t\r\n:\""));
        value[strcspn(value, "\"")] = '\0';
        if (!time_parse_iso(value, &time))
            time = 0;
    }
    strbuf_free(&text);
    return time;
}

static nanos recording_time(const char *path, const struct recording_format *format)
{
    struct error error;
    struct recording *recording = format->open(&path, 1, &(struct reading){0}, &error);

    if (!recording)
        return 0;
    const nanos time = recording->wall_offset ? recording->end + recording->wall_offset : 0;
    recording->close(recording);
    return time;
}

nanos folder_recorded_time(const char *path, const struct file_identity *identity, off_t bytes)
{
    if (identity->kind == FILE_CAPTURE)
        return find_time(path, "\"recordedAtUtc\"", CAPTURE_SEARCH_LIMIT);
    if (identity->kind == FILE_FRAME_LOG)
        return find_time(path, "\"time\"", READ_STEP);
    if (identity->kind == FILE_RECORDING &&
        bytes <= (identity->compression ? COMPRESSED_RECORDING_LIMIT : RECORDING_LIMIT))
        return recording_time(path, identity->format);
    return 0;
}
