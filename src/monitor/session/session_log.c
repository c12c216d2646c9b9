/*
 * A log of JSON frames as a session. A file is only indexed, and a frame is read again when it is
 * wanted; a compressed one is unpacked to a nameless file for that. A pipe has no end and cannot be
 * read again, so its recent frames are kept instead.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "monitor/session/session_kind.h"
#include "output/frame/frame_copy.h"
#include "output/frame/frame_json.h"
#include "wire/line_reader.h"
#include "wire/unicode.h"

#define FOLLOW_PERIOD (200 * MILLISECOND)

enum {
    LINE_LIMIT = 64 << 20,
    KEPT_BYTE_LIMIT = 256 << 20,
    CACHE_SLOTS = 256, /* sparklines and plots go back over the same frames again and again */
    CACHE_BYTE_LIMIT = 64 << 20,
};

struct place {
    uint64_t offset;
    uint32_t length;
    int fd; /* of the file that it was in when it was read; -1 if that is gone */
};

struct cached {
    size_t index;
    const struct frame *frame;
};

struct log {
    struct session session;
    struct line_reader lines;
    bool is_pipe, is_caught_up;
    size_t line_number, skipped_lines;
    struct error first_fault;

    ARRAY(struct place) places;
    struct stream *rotated; /* the file before this one, whose frames can still be had; or NULL */
    int unpacked_fd;        /* -1 while the file itself serves */
    uint64_t unpacked_bytes;
    struct cached cache[CACHE_SLOTS];
    size_t cache_bytes;

    nanos offset, wall;
    double monotonic;
};

static bool keeps_frames(const struct log *log)
{
    return log->is_pipe || log->session.config->sequential;
}

/* The monotonic clock says how far apart two frames are, unless the machine restarted between. */
static nanos advance_offset(struct log *log, const struct frame *frame)
{
    const nanos by_monotonic = from_seconds(frame->monotonic - log->monotonic);
    const nanos step = by_monotonic > 0 ? by_monotonic : frame->time - log->wall;

    if (log->session.state.end > 0 && step > 0 && log->offset < NEVER / 4)
        log->offset += step;
    log->monotonic = frame->monotonic;
    log->wall = frame->time;
    return log->offset;
}

static bool unpack(struct log *log, struct line *line, struct error *error)
{
    const char *folder = getenv("TMPDIR");

    folder = folder && *folder ? folder : "/tmp";
    if (log->unpacked_fd < 0) {
        char *path = xformat("%s/pipetop-XXXXXX", folder);

        log->unpacked_fd = mkostemp(path, O_CLOEXEC);
        if (log->unpacked_fd >= 0)
            unlink(path);
        free(path);
    }
    if (log->unpacked_fd < 0 || !file_write_all(log->unpacked_fd, line->text, line->length))
        return failed_errno(error, "cannot unpack it in %s (TMPDIR)", folder);
    line->offset = log->unpacked_bytes;
    log->unpacked_bytes += line->length;
    return true;
}

static bool note_place(struct log *log, struct line line, struct error *error)
{
    if (stream_compression(log->lines.stream) && !unpack(log, &line, error))
        return false;
    *array_push(&log->places) = (struct place){
        line.offset, (uint32_t)line.length,
        stream_compression(log->lines.stream) ? log->unpacked_fd : stream_fd(log->lines.stream)};
    return true;
}

static struct frame *read_line(const struct log *log, struct line line, struct error *error)
{
    return keeps_frames(log) ? frame_read_line(line.text, line.length, error)
                             : frame_skim_line(line.text, line.length, error);
}

/* Only the first line must be a frame. After it, one that is not was torn, and is skipped. */
static bool take_line(struct log *log, struct line line, struct error *error)
{
    log->line_number++;
    if (strspn(line.text, " \t\r") >= line.length)
        return true;

    if (log->line_number == 1 && unicode_is_utf16(line.text, line.length))
        return failed(error, UTF16_ADVICE);

    struct frame *frame = session_admit(log->session.config, read_line(log, line, error));
    if (!frame) {
        if (log->skipped_lines++ == 0)
            error_set(&log->first_fault, "line %zu: %s", log->line_number, error->text);
        if (log->session.state.end > 0 || log->skipped_lines < 2)
            return true;
        return failed(error, "it is not a log of `pipetop --batch --format json`: %s",
                      log->first_fault.text);
    }

    const bool placed = keeps_frames(log) || note_place(log, line, error);
    if (placed)
        session_append(&log->session, advance_offset(log, frame), frame,
                       keeps_frames(log) ? frame_hold(frame) : NULL);
    frame_release(frame);
    return placed;
}

static bool take_end(struct log *log, struct error *error)
{
    const struct line rest = line_reader_rest(&log->lines);

    if (rest.length > 0 && !take_line(log, rest, error))
        return false;
    if (log->session.state.end == 0)
        return log->skipped_lines ? failed(error, "it has no frames: %s", log->first_fault.text)
                                  : failed(error, "it is empty");
    if (log->skipped_lines > 0)
        saver_notify(&log->session.saver, false, "%s: skipped %zu torn line%s (%s)",
                     log->session.state.title, log->skipped_lines, plural(log->skipped_lines),
                     log->first_fault.text);
    return true;
}

static void forget_places(struct log *log, const struct stream *stream)
{
    for (size_t i = 0; stream && i < log->places.count; i++)
        if (log->places.items[i].fd == stream_fd(stream))
            log->places.items[i].fd = -1;
}

/* Goes on with the file that has the log's name now. Returns whether it could. */
static bool follow_rotation(struct log *log)
{
    struct error ignored;
    struct stream *old = log->lines.stream,
                  *stream = stream_open(log->session.state.title, &ignored);
    struct stat before, after;

    if (!stream)
        return false;
    if (fstat(stream_fd(old), &before) == 0 && fstat(stream_fd(stream), &after) == 0 &&
        before.st_ino == after.st_ino)
        forget_places(log, old);
    forget_places(log, log->rotated);
    stream_close(log->rotated);
    log->rotated = old;
    line_reader_free(&log->lines);
    log->lines = (struct line_reader){.stream = stream, .limit = LINE_LIMIT};
    saver_notify(&log->session.saver, false, "%s was rotated; following the new file",
                 log->session.state.title);
    return true;
}

/* Returns whether there may be another line to take at once. */
static bool step(struct log *log)
{
    struct session_state *state = &log->session.state;
    struct error error;
    struct line line;
    /* Asked before the read, so that nothing written to the old file is left unread. */
    const bool was_rotated =
        log->is_caught_up && !log->is_pipe && stream_was_rotated(log->lines.stream);
    const enum line_result result = line_reader_next(&log->lines, &line, &error);
    const bool waits =
        log->is_pipe ? stream_is_starved(log->lines.stream) : log->session.config->follow;

    log->is_caught_up = result == LINE_NONE;
    if (result == LINE_READ && take_line(log, line, &error))
        return true;
    if (result == LINE_NONE && waits)
        return was_rotated && follow_rotation(log);
    state->growing = false;
    state->failed = result != LINE_NONE || !take_end(log, &error);
    if (state->failed && !text_starts_with(error.text, "cannot read "))
        error_prefix(&error, "cannot read %s", state->title);
    if (state->failed)
        saver_notify(&log->session.saver, true, "%s", error.text);
    return false;
}

static void wait_log(struct session *session, struct waitset *set)
{
    const struct log *log = (const struct log *)session;

    if (!session->state.growing)
        return;
    if (!log->is_caught_up)
        waitset_wake_by(set, LONG_AGO);
    else if (log->is_pipe)
        waitset_add(set, stream_fd(log->lines.stream), POLLIN);
    else
        waitset_wake_by(set, clock_now(&system_clock) + FOLLOW_PERIOD);
}

static bool wake_log(struct session *session, const struct waitset *set)
{
    struct log *log = (struct log *)session;
    const nanos until = clock_now(&system_clock) + SESSION_SLICE;
    const size_t end = session->state.end;

    (void)set;
    if (!session->state.growing)
        return false;
    /* A log that is piped in whole is no live feed, so only its size limits what is kept. */
    if (keeps_frames(log))
        session_trim(session, session->config->sequential ? 0 : NEVER, KEPT_BYTE_LIMIT);
    while (step(log) && clock_now(&system_clock) < until)
        continue;
    session->state.progress = stream_progress(log->lines.stream);
    return session->state.end != end || !session->state.growing;
}

static void evict(struct log *log, struct cached *slot)
{
    if (slot->frame)
        log->cache_bytes -= frame_bytes(slot->frame);
    frame_release(slot->frame);
    slot->frame = NULL;
}

static const struct frame *read_again(const struct log *log, struct place place)
{
    char *text = xmalloc(place.length);
    const struct frame *frame = NULL;
    struct error ignored;

    if (pread(place.fd, text, place.length, (off_t)place.offset) == (ssize_t)place.length)
        frame = session_admit(log->session.config, frame_read_line(text, place.length, &ignored));
    free(text);
    return frame;
}

static const struct frame *load_log(struct session *session, size_t index)
{
    struct log *log = (struct log *)session;
    struct cached *slot = &log->cache[index % CACHE_SLOTS];

    if (keeps_frames(log))
        return NULL;
    if (!slot->frame || slot->index != index) {
        /* The slots after this one hold the frames that are least likely to be wanted next. */
        for (size_t i = 0; i < CACHE_SLOTS && (i == 0 || log->cache_bytes > CACHE_BYTE_LIMIT); i++)
            evict(log, &log->cache[(index + i) % CACHE_SLOTS]);
        *slot = (struct cached){index, read_again(log, log->places.items[index])};
        log->cache_bytes += slot->frame ? frame_bytes(slot->frame) : 0;
    }
    return frame_hold(slot->frame);
}

static void close_log(struct session *session)
{
    struct log *log = (struct log *)session;

    for (size_t i = 0; i < CACHE_SLOTS; i++)
        evict(log, &log->cache[i]);
    if (log->unpacked_fd >= 0)
        close(log->unpacked_fd);
    array_free(&log->places);
    stream_close(log->rotated);
    stream_close(log->lines.stream);
    line_reader_free(&log->lines);
}

struct session *session_open_log(const struct session_config *config, const char *path,
                                 struct error *error)
{
    static const struct session_ops ops = {
        .wait = wait_log, .wake = wake_log, .load = load_log, .close = close_log};
    struct stream *stream = stream_open(path, error);
    struct stat status;

    if (!stream)
        return NULL;

    struct log *log = xcalloc(1, sizeof *log);
    session_init(&log->session, &ops, config, strcmp(path, "-") == 0 ? "standard input" : path);
    log->lines = (struct line_reader){.stream = stream, .limit = LINE_LIMIT};
    log->is_pipe = fstat(stream_fd(stream), &status) != 0 || !S_ISREG(status.st_mode);
    log->unpacked_fd = -1;
    log->session.state.growing = true;
    log->session.state.follows = log->is_pipe || config->follow;
    if (log->is_pipe)
        stream_stop_blocking(stream);
    return &log->session;
}
