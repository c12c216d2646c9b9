#include "source/trace/reader.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "source/trace/detect.h"
#include "source/trace/formats.h"
#include "wire/json/json_records.h"
#include "wire/stream.h"
#include "wire/unicode.h"

enum {
    PIECE_BYTES = 128 * 1024, /* small enough to stay in the cache while it is scanned */
    MAGIC_BYTES = 4,
    SIGNATURE_BYTES = 64,
};

struct trace_reader {
    char *path;
    struct trace *trace;
    struct stream *stream;
    bool following;
    bool broken; /* nothing more can be read, but what came before stands */
    enum trace_syntax syntax;
    struct strbuf pending; /* read, and not yet used */

    struct json_records records;
    struct json_trace json;
    struct puffin_trace puffin;
    struct tracy_rows rows;

    /* The last bytes read of the file itself, by which a rewritten one is known. */
    char signature[SIGNATURE_BYTES];
    size_t signature_length;
    off_t signature_at;
};

struct trace_reader *trace_reader_open(const char *path, struct trace *trace, bool following,
                                       struct error *error)
{
    static const char *const list_names[] = {"traceEvents", "frames", NULL};
    struct stream *stream = stream_open(path, error);

    if (!stream)
        return NULL;

    struct trace_reader *reader = xmalloc(sizeof *reader);
    *reader = (struct trace_reader){
        .path = xstrdup(path),
        .trace = trace,
        .stream = stream,
        .following = following,
        .records = {list_names, chrome_read_event, &reader->json},
        .json = {.trace = trace, .frames_end = INT64_MIN},
        .puffin = {.trace = trace},
        .rows = {.trace = trace},
    };
    trace->format = "Chrome JSON";
    return reader;
}

void trace_reader_close(struct trace_reader *reader)
{
    if (!reader)
        return;
    stream_close(reader->stream);
    strbuf_free(&reader->pending);
    strbuf_free(&reader->json.scratch);
    puffin_trace_free(&reader->puffin);
    strbuf_free(&reader->rows.scratch);
    free(reader->path);
    free(reader);
}

static bool refuse(const struct trace_reader *reader, struct error *error)
{
    return failed_within(error, "cannot read %s",
                         text_equal(reader->path, "-") ? "standard input" : reader->path);
}

static void take_signature(struct trace_reader *reader)
{
    const off_t at = lseek(stream_fd(reader->stream), 0, SEEK_CUR);
    const size_t length = at < 0 ? 0 : size_min((size_t)at, SIGNATURE_BYTES);

    reader->signature_at = at - (off_t)length;
    const ssize_t got =
        pread(stream_fd(reader->stream), reader->signature, length, reader->signature_at);
    reader->signature_length = got > 0 ? (size_t)got : 0;
}

/* Takes at least as much again as is pending, so that a long record is not scanned often. */
static ssize_t read_more(struct trace_reader *reader, struct error *error)
{
    struct strbuf *pending = &reader->pending;
    const size_t wanted = pending->length > PIECE_BYTES ? pending->length : PIECE_BYTES;
    size_t total = 0;

    while (total < wanted && !reader->broken) {
        const ssize_t got = stream_read(reader->stream, strbuf_room(pending, wanted - total),
                                        wanted - total, error);

        strbuf_truncate(pending, pending->length + (got > 0 ? (size_t)got : 0));
        if (got == 0)
            break;
        /* A power cut can leave zeros at the end of a compressed file. */
        reader->broken = got < 0;
        if (got < 0 && (!stream_compression(reader->stream) ||
                        (reader->trace->events == 0 && pending->length == 0)))
            return -1;
        total += got > 0 ? (size_t)got : 0;
    }
    if (reader->following && total > 0)
        take_signature(reader);
    return (ssize_t)total;
}

static bool choose_syntax(struct trace_reader *reader, struct error *error)
{
    static const char *const refusals[] = {
        [TRACE_SYNTAX_UNKNOWN] =
            "it is not a trace: neither JSON, puffin nor tracy-csvexport's rows",
        [TRACE_SYNTAX_TRACY] =
            "it is a Tracy capture, whose format changes with each release; convert it with "
            "`tracy-csvexport -u FILE` from the Tracy that wrote it, and read that",
        [TRACE_SYNTAX_TRACY_TOTALS] = "it has only Tracy's totals; export a row for each zone with "
                                      "`tracy-csvexport -u FILE`, and read that",
        [TRACE_SYNTAX_PERFETTO] = "it is a Perfetto protobuf trace; convert it with "
                                  "`traceconv json FILE trace.json`, and read that",
        [TRACE_SYNTAX_UTF16] = UTF16_ADVICE,
    };
    const size_t length = size_min(reader->pending.length, TRACE_HEAD_BYTES);
    size_t start;

    reader->syntax = trace_syntax_of((const uint8_t *)reader->pending.data, length, &start);
    if (refusals[reader->syntax])
        return failed(error, "%s", refusals[reader->syntax]);
    if (reader->syntax == TRACE_SYNTAX_PUFFIN)
        reader->trace->format = "puffin";
    if (reader->syntax == TRACE_SYNTAX_TRACY_ROWS)
        reader->trace->format = "Tracy CSV";
    strbuf_drop_front(&reader->pending, start);
    return true;
}

static bool use_json(struct trace_reader *reader, struct error *error)
{
    struct strbuf *pending = &reader->pending;

    strbuf_drop_front(pending, json_records_feed(&reader->records, pending->data, pending->length));
    reader->trace->irregular[IRREGULAR_DAMAGE] = reader->records.damaged_places;
    return pending->length < JSON_RECORD_LIMIT ||
           failed(error, "an event is over the limit of %d MiB", JSON_RECORD_LIMIT >> 20);
}

static bool use_puffin(struct trace_reader *reader, struct error *error)
{
    struct strbuf *pending = &reader->pending;
    const ssize_t used = puffin_trace_feed(&reader->puffin, pending->data, pending->length, error);

    reader->broken |= used < 0;
    strbuf_drop_front(pending, used < 0 ? pending->length : (size_t)used);
    return used >= 0 || reader->trace->events > 0;
}

static bool use_rows(struct trace_reader *reader, struct error *error)
{
    struct strbuf *pending = &reader->pending;

    strbuf_drop_front(pending,
                      tracy_rows_feed(&reader->rows, pending->data, pending->length, false));
    return pending->length <= TRACY_ROW_LIMIT ||
           failed(error, "a row is over the limit of %d MiB", TRACY_ROW_LIMIT >> 20);
}

static bool use_pending(struct trace_reader *reader, struct error *error)
{
    static bool (*const users[])(struct trace_reader *, struct error *) = {
        [TRACE_SYNTAX_JSON] = use_json,
        [TRACE_SYNTAX_PUFFIN] = use_puffin,
        [TRACE_SYNTAX_TRACY_ROWS] = use_rows,
    };

    if (reader->syntax == TRACE_SYNTAX_UNKNOWN) {
        if (reader->following && reader->pending.length < MAGIC_BYTES)
            return true;
        if (!choose_syntax(reader, error))
            return false;
    }
    if (!users[reader->syntax](reader, error))
        return false;
    return !reader->trace->over_limit ||
           failed(error, "it is over the limit of %s", reader->trace->over_limit);
}

enum trace_step trace_reader_step(struct trace_reader *reader, struct error *error)
{
    const ssize_t got = read_more(reader, error);

    if (got <= 0)
        return got < 0 ? TRACE_STEP_FAILED : TRACE_STEP_END;
    if (use_pending(reader, error))
        return TRACE_STEP_MORE;
    refuse(reader, error);
    return TRACE_STEP_FAILED;
}

static enum trace_ending ending_of(const struct trace_reader *reader)
{
    if (reader->broken)
        return TRACE_UNREADABLE;
    if (reader->pending.length > 0)
        return TRACE_CUT;
    if (stream_was_cut(reader->stream) || json_records_are_open(&reader->records))
        return TRACE_UNCLOSED;
    return TRACE_COMPLETE;
}

bool trace_reader_finish(struct trace_reader *reader, struct error *error)
{
    struct trace *trace = reader->trace;
    const struct json_records *records = &reader->records;
    const bool named_a_list = records->saw_list && records->enveloped;
    const bool held_other_things =
        trace->irregular[IRREGULAR_NOT_AN_EVENT] > 0 || records->damaged_places > 0 ||
        (!records->saw_list && (records->place != JSON_AT_TOP || reader->pending.length > 0));

    /* An editor may drop the last newline. */
    if (reader->syntax == TRACE_SYNTAX_TRACY_ROWS && !reader->following)
        strbuf_drop_front(&reader->pending, tracy_rows_feed(&reader->rows, reader->pending.data,
                                                            reader->pending.length, true));
    trace->ending = ending_of(reader);
    if (trace->events > 0 || reader->syntax != TRACE_SYNTAX_JSON || named_a_list ||
        !held_other_things)
        return true;
    error_set(error, "it is not a trace: it has no traceEvents, and no events or frames");
    return refuse(reader, error);
}

double trace_reader_progress(const struct trace_reader *reader)
{
    return stream_progress(reader->stream);
}

bool trace_reader_is_stale(const struct trace_reader *reader)
{
    const int fd = stream_fd(reader->stream);
    const size_t length = reader->signature_length;
    char now[SIGNATURE_BYTES];
    struct stat held, named;

    if (text_equal(reader->path, "-") || fstat(fd, &held) != 0 || !S_ISREG(held.st_mode) ||
        stat(reader->path, &named) != 0)
        return false;
    return held.st_ino != named.st_ino || held.st_dev != named.st_dev ||
           pread(fd, now, length, reader->signature_at) != (ssize_t)length ||
           memcmp(now, reader->signature, length) != 0;
}

bool trace_read(const char *path, struct trace *trace,
                void (*on_step)(const struct trace *trace, double progress, void *context),
                void *context, struct error *error)
{
    struct trace_reader *reader = trace_reader_open(path, trace, false, error);
    enum trace_step step = TRACE_STEP_FAILED;

    while (reader && (step = trace_reader_step(reader, error)) == TRACE_STEP_MORE)
        if (on_step)
            on_step(trace, trace_reader_progress(reader), context);

    const bool read = step == TRACE_STEP_END && trace_reader_finish(reader, error);
    trace_reader_close(reader);
    if (read)
        trace_settle(trace);
    return read;
}
