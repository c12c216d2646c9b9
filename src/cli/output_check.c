#include "cli/output_check.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/gzip.h"
#include "base/text.h"
#include "cli/options/option_table.h"
#include "monitor/files/file_kind.h"
#include "wire/stream.h"

enum {
    HEAD_BYTES = 256
};

/* How each format begins, as pipetop writes it. */
static const struct {
    enum format format;
    const char *pattern; /* 9 stands for any digit */
} openings[] = {
    {FORMAT_TEXT, "9999-99-99 99:"}, {FORMAT_CSV, "9999-99-99T99:"}, {FORMAT_CSV, "time,table,"},
    {FORMAT_PROMETHEUS, "# HELP "},  {FORMAT_DOT, "digraph "},
};

static bool begins_like(const char *head, const char *pattern)
{
    for (; *pattern; head++, pattern++)
        if (*pattern == '9' ? *head < '0' || *head > '9' : *head != *pattern)
            return false;
    return true;
}

/* What the content is, if what is appended does not belong with it; else NULL. */
static const char *other_content(const struct file_identity *identity, const char *head,
                                 size_t length, enum format format, enum appended appended)
{
    if (identity->kind == FILE_FRAME_LOG)
        return format == FORMAT_JSON && appended == APPENDS_FRAMES ? NULL : "log of JSON frames";
    if (strcmp(identity->name, "unknown") != 0)
        return format == FORMAT_JSON && appended == APPENDS_SCOPES && identity->is_trace_figures
                   ? NULL
                   : identity->name;
    if (strlen(head) < length)
        return "file that is no UTF-8 text";
    /* A log's first line may have been torn before it said what it is. */
    if ((*head == '{' || *head == '[') &&
        !(format == FORMAT_JSON &&
          text_starts_with(head, appended == APPENDS_MESSAGES ? "{\"se" : "{\"sc")) &&
        head[1] && strchr("\"{[ \r\n", head[1]))
        return "JSON document";
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (begins_like(head, openings[i].pattern))
            return openings[i].format == format ? NULL : "log in another format";
    return NULL;
}

bool output_check_content(const struct options *options, enum appended appended,
                          struct error *error)
{
    const enum format format = options->format                ? options->format
                               : appended == APPENDS_MESSAGES ? FORMAT_JSON
                                                              : FORMAT_TEXT;
    const char *path = options->output;
    struct file_identity identity;
    char head[HEAD_BYTES + 1] = "";
    struct error ignored;
    struct stat status;

    /* A file that may be written but not read cannot be judged. */
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        access(path, R_OK) != 0)
        return true;
    if (!file_identify(path, &identity, error))
        return failed_within(error, "cannot write %s", path);

    struct stream *stream = stream_open(path, &ignored);
    const ssize_t length = stream ? stream_read_full(stream, head, HEAD_BYTES, &ignored) : 0;
    const char *other =
        other_content(&identity, head, length > 0 ? (size_t)length : 0, format, appended);

    stream_close(stream);
    if (other)
        return failed(error, "cannot write %s to %s: it is a %s; name another file",
                      format_specs[format].name, path, other);
    if (!text_equal(identity.compression, gzip_is_named(path) ? "gzip" : NULL))
        return failed(error, "cannot write %s: its content is %s, which its name does not say",
                      path, identity.compression ? identity.compression : "not compressed");
    return true;
}
