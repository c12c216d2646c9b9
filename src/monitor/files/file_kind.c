#include "monitor/files/file_kind.h"

#include <sys/stat.h>

#include "analysis/capture/comparison.h"
#include "monitor/sources.h"
#include "output/frame/frame_json.h"
#include "output/trace/scope_report.h"
#include "source/trace/detect.h"
#include "wire/stream.h"
#include "wire/unicode.h"

enum {
    HEAD_BYTES = 4096,
    SEARCHED_BYTES = 1 << 20, /* for a file whose keys were reordered */
};

/*
 * Quoted, so that no trace's mention of them counts. A capture holds a frame, so its signs come
 * first; the keys after its kind are there for a file that has them in another order.
 */
static const struct {
    const char *text;
    enum file_kind kind;
    const char *name;
    bool is_trace_figures;
} signs[] = {
    {"\"" CAPTURE_KIND "\"", FILE_CAPTURE, "capture"},
    {"\"" COMPARISON_KIND "\"", FILE_UNKNOWN, "comparison"},
    {"\"" SCOPE_REPORT_KIND "\"", FILE_UNKNOWN, "table of a trace's scopes", true},
    {"\"requestedSampleRateHz\"", FILE_CAPTURE, "capture"},
    {"\"maxProcessInstances\"", FILE_CAPTURE, "capture"},
    {"\"observedReceiveRateHz\"", FILE_CAPTURE, "capture"},
    {"\"" FRAME_KIND "\"", FILE_FRAME_LOG, "log"},
};

/* Enough of a decoding to find ASCII in UTF-16. */
static size_t drop_nuls(char *out, const uint8_t *bytes, size_t length)
{
    size_t kept = 0;

    for (size_t i = 0; i < length; i++)
        if (bytes[i])
            out[kept++] = (char)bytes[i];
    return kept;
}

static bool match_sign(const uint8_t *bytes, size_t length, struct file_identity *identity)
{
    char *text = xmalloc(length);
    const size_t text_length = drop_nuls(text, bytes, length);
    size_t i = 0;

    while (i < COUNT_OF(signs) && !memmem(text, text_length, signs[i].text, strlen(signs[i].text)))
        i++;
    free(text);
    if (i == COUNT_OF(signs))
        return false;
    identity->kind = signs[i].kind;
    identity->name = signs[i].name;
    identity->is_trace_figures = signs[i].is_trace_figures;
    return true;
}

static bool match_head(const uint8_t *head, size_t length, struct file_identity *identity)
{
    if (match_sign(head, length, identity))
        return true;
    for (size_t i = 0; source_types[i]; i++) {
        const struct recording_format *format = source_types[i]->format;

        if (format && format->recognise(head, length)) {
            identity->kind = FILE_RECORDING;
            identity->name = format->name;
            identity->format = format;
            return true;
        }
    }
    if (!trace_recognise(head, length))
        return false;
    identity->kind = FILE_TRACE;
    identity->name = "trace";
    return true;
}

static bool identify_content(struct stream *stream, struct file_identity *identity,
                             struct error *error)
{
    uint8_t *bytes = xmalloc(SEARCHED_BYTES);
    const ssize_t head = stream_read_full(stream, bytes, HEAD_BYTES, error);

    identity->compression = stream_compression(stream);
    identity->is_empty = head == 0;
    identity->is_utf16 = head > 0 && unicode_is_utf16(bytes, (size_t)head);
    if (head > 0 && !match_head(bytes, (size_t)head, identity)) {
        const ssize_t more =
            stream_read_full(stream, bytes + head, SEARCHED_BYTES - HEAD_BYTES, error);

        match_sign(bytes, (size_t)(head + (more > 0 ? more : 0)), identity);
    }
    free(bytes);
    return head >= 0;
}

bool file_identify(const char *path, struct file_identity *identity, struct error *error)
{
    struct stat status = {.st_mode = S_IFIFO};

    *identity = (struct file_identity){FILE_UNKNOWN, "unknown"};
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0)
        return failed_errno(error, "cannot read %s", path);
    if (S_ISDIR(status.st_mode)) {
        *identity = trace_is_run_folder(path) ? (struct file_identity){FILE_TRACE, "trace"}
                                              : (struct file_identity){FILE_FOLDER, "folder"};
        return true;
    }
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
        *identity = (struct file_identity){FILE_FRAME_LOG, "log"};
        return true;
    }

    struct stream *stream = stream_open(path, error);
    const bool identified = stream && identify_content(stream, identity, error);
    stream_close(stream);
    return identified;
}

bool file_identify_gathering(const char *path, struct file_identity *identity, struct error *error)
{
    for (size_t i = 0; source_types[i]; i++) {
        const struct recording_format *format = source_types[i]->format;
        const enum gathering gathered =
            format && format->gathers ? format->gathers(path) : GATHERS_NOTHING;

        if (gathered != GATHERS_NOTHING) {
            *identity = (struct file_identity){FILE_RECORDING, format->name, .format = format,
                                               .gathered = gathered};
            return true;
        }
    }
    return file_identify(path, identity, error);
}
