#include "wire/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wire/codec.h"

enum {
    INPUT_BYTES = 64 * 1024,
    LARGEST_READ = 1 << 30
};

struct stream {
    char *path;
    int fd;
    bool detected, impatient, starved;
    const char *fault; /* of the data; after it a codec's state must not be used again */
    const struct codec *codec;
    void *member; /* the codec's state while inside a member */
    uint64_t consumed;
    size_t start, end; /* the unused part of `input` */
    uint8_t input[INPUT_BYTES];
};

struct stream *stream_open(const char *path, struct error *error)
{
    const bool piped = strcmp(path, "-") == 0;
    const int fd = piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;

    if (fd < 0) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    if (fstat(fd, &status) == 0 && S_ISDIR(status.st_mode)) {
        close(fd);
        error_set(error, "cannot read %s: it is a folder", path);
        return NULL;
    }
    struct stream *stream = xcalloc(1, sizeof *stream);
    stream->path = xstrdup(piped ? "standard input" : path);
    stream->fd = fd;
    return stream;
}

void stream_close(struct stream *stream)
{
    if (!stream)
        return;
    if (stream->member)
        stream->codec->close(stream->member);
    close(stream->fd);
    free(stream->path);
    free(stream);
}

static ssize_t read_raw(struct stream *stream, void *out, size_t size, struct error *error)
{
    struct pollfd ready = {stream->fd, POLLIN, 0};
    ssize_t got;

    /* Not O_NONBLOCK, which would change the pipe for everyone else who has it. */
    stream->starved = stream->impatient && poll(&ready, 1, 0) <= 0;
    if (stream->starved)
        return 0;
    do
        got = read(stream->fd, out, size);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        error_set_errno(error, "cannot read %s", stream->path);
    else
        stream->consumed += (uint64_t)got;
    return got;
}

static ssize_t refill(struct stream *stream, struct error *error)
{
    if (stream->start == stream->end)
        stream->start = stream->end = 0;

    const ssize_t got =
        read_raw(stream, stream->input + stream->end, INPUT_BYTES - stream->end, error);
    if (got > 0)
        stream->end += (size_t)got;
    return got;
}

static bool detect(struct stream *stream, struct error *error)
{
    ssize_t got = 1;

    while (stream->end < CODEC_MAGIC_BYTES && got > 0)
        got = refill(stream, error);
    stream->detected = stream->end > 0 && !stream->starved;
    stream->codec = codec_detect(stream->input, stream->end);
    return got >= 0;
}

static ssize_t read_plain(struct stream *stream, void *out, size_t size, struct error *error)
{
    const size_t held = stream->end - stream->start;
    const size_t taken = size_min(held, size);

    if (held == 0)
        return read_raw(stream, out, size, error);
    memcpy(out, stream->input + stream->start, taken);
    stream->start += taken;
    return (ssize_t)taken;
}

/* Tapes, tar and preallocation leave zeros after a member, and no member starts with one. */
static void skip_padding(struct stream *stream)
{
    while (!stream->member && stream->start < stream->end && stream->input[stream->start] == 0)
        stream->start++;
}

/* Decodes what it can of the input at hand. */
static size_t decode(struct stream *stream, void *out, size_t size)
{
    static const char *const faults[] = {
        [CODEC_DAMAGED] = "is damaged",
        [CODEC_WINDOW_TOO_LARGE] = "has a window size over 2 GiB, or over the memory that is free",
    };
    struct codec_buffers buffers = {stream->input + stream->start, stream->input + stream->end, out,
                                    (uint8_t *)out + size};

    if (!stream->member)
        stream->member = stream->codec->open();

    const enum codec_result result = stream->codec->step(stream->member, &buffers);
    const ptrdiff_t produced = buffers.out - (uint8_t *)out;
    stream->start = (size_t)(buffers.in - stream->input);
    stream->fault = faults[result];
    if (result == CODEC_MEMBER_END) {
        stream->codec->close(stream->member);
        stream->member = NULL;
    }
    return (size_t)produced;
}

/* Damage is reported once the good part has been handed on. */
static ssize_t read_compressed(struct stream *stream, void *out, size_t size, struct error *error)
{
    if (!stream->codec->open) {
        error_set(
            error,
            "cannot read %s: it is packed with %s, which this build cannot read; unpack it first",
            stream->path, stream->codec->name);
        return -1;
    }
    while (!stream->fault) {
        skip_padding(stream);

        const bool has_work = stream->member || stream->start < stream->end;
        const size_t produced = has_work ? decode(stream, out, size) : 0;

        if (produced > 0)
            return (ssize_t)produced;
        if (!stream->fault && stream->start == stream->end) {
            const ssize_t got = refill(stream, error);

            if (got <= 0)
                return got;
        }
    }
    error_set(error, "cannot read %s: the %s data %s", stream->path, stream->codec->name,
              stream->fault);
    return -1;
}

ssize_t stream_read(struct stream *stream, void *out, size_t size, struct error *error)
{
    if (!stream->detected && !detect(stream, error))
        return -1;
    if (!stream->detected || size == 0)
        return 0;
    size = size_min(size, LARGEST_READ);
    return (stream->codec ? read_compressed : read_plain)(stream, out, size, error);
}

ssize_t stream_read_full(struct stream *stream, void *out, size_t size, struct error *error)
{
    size_t total = 0;

    for (ssize_t got = 1; total < size && got > 0; total += (size_t)got) {
        got = stream_read(stream, (char *)out + total, size - total, error);
        if (got < 0)
            return -1;
    }
    return (ssize_t)total;
}

bool stream_read_all(struct stream *stream, size_t limit, struct strbuf *out, struct error *error)
{
    while (out->length <= limit) {
        const ssize_t got = stream_read(stream, strbuf_room(out, INPUT_BYTES), INPUT_BYTES, error);

        strbuf_truncate(out, out->length + (got > 0 ? (size_t)got : 0));
        if (got <= 0)
            return got == 0;
    }
    return failed(error, "cannot read %s: it is over the limit of %zu MiB", stream->path,
                  limit >> 20);
}

void stream_stop_blocking(struct stream *stream)
{
    stream->impatient = true;
}

bool stream_is_starved(const struct stream *stream)
{
    return stream->starved;
}

int stream_fd(const struct stream *stream)
{
    return stream->fd;
}

const char *stream_compression(const struct stream *stream)
{
    return stream->codec ? stream->codec->name : NULL;
}

bool stream_was_cut(const struct stream *stream)
{
    return stream->member != NULL;
}

double stream_progress(const struct stream *stream)
{
    struct stat status;

    if (fstat(stream->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return NAN;
    return status.st_size > 0 ? fmin(1, (double)stream->consumed / (double)status.st_size) : 1;
}

bool stream_was_rotated(const struct stream *stream)
{
    struct stat opened, named;

    if (fstat(stream->fd, &opened) != 0 || !S_ISREG(opened.st_mode) ||
        stat(stream->path, &named) != 0)
        return false;
    if (named.st_ino == opened.st_ino && named.st_dev == opened.st_dev)
        return (uint64_t)opened.st_size < stream->consumed;
    return S_ISREG(named.st_mode) && named.st_size > 0;
}
