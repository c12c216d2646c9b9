#include "cli/output_check.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/gzip.h"
#include "base/text.h"
#include "cli/options/option_table.h"
#include "monitor/files/file_kind.h"
#include "wire/stream.h"

enum {
    HEAD_BYTES = 4096,
    STEP_BYTES = 1 << 16
};

struct content {
    enum appended appended;
    enum format format;
};

/* How a line near the start of each output begins, as pipetop writes it. 9 stands for any digit. */
static const struct opening {
    struct content content;
    const char *pattern;
} openings[] = {
    {{APPENDS_FRAMES, FORMAT_TEXT}, "9999-99-99 99:99:99 "},
    {{APPENDS_FRAMES, FORMAT_JSON}, "{\"schemaVersion\":1,\"kind\":\"pipetop-frame\""},
    {{APPENDS_FRAMES, FORMAT_CSV}, "time,table,"},
    {{APPENDS_FRAMES, FORMAT_CSV}, "9999-99-99T99:"}, /* rows whose header was truncated away */
    {{APPENDS_FRAMES, FORMAT_PROMETHEUS}, "# HELP pipetop_"},
    {{APPENDS_FRAMES, FORMAT_DOT}, "digraph pipetop "},
    {{APPENDS_SCOPES, FORMAT_TEXT}, "Scopes, in ms"},
    {{APPENDS_SCOPES, FORMAT_JSON}, "{\"schemaVersion\":1,\"kind\":\"pipetop-stats\""},
    {{APPENDS_SCOPES, FORMAT_CSV}, "name,async,count,"},
    {{APPENDS_MESSAGES, FORMAT_JSON}, "{\"service\":"},
};

static bool is_same(struct content a, struct content b)
{
    return a.appended == b.appended && a.format == b.format;
}

/* How many bytes at the start of the line agree with the pattern. */
static size_t agreement(const char *line, const char *pattern)
{
    size_t i = 0;

    while (pattern[i] &&
           (pattern[i] == '9' ? line[i] >= '0' && line[i] <= '9' : line[i] == pattern[i]))
        i++;
    return i;
}

/* The first that any line has, for a note or an error message may stand before it; or NULL. */
static const struct opening *find_opening(const char *head)
{
    for (const char *line = head; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        for (const struct opening *it = openings; it < openings + COUNT_OF(openings); it++)
            if (!it->pattern[agreement(line, it->pattern)])
                return it;
    }
    return NULL;
}

/* A power cut may have torn the first line before it said what it is. */
static bool is_torn_opening(const char *head, struct content wanted)
{
    for (const struct opening *it = openings; it < openings + COUNT_OF(openings); it++)
        if (is_same(it->content, wanted) && !head[agreement(head, it->pattern)])
            return true;
    return false;
}

/* Text for people may follow any other text, in a file whose name promises no more. */
static bool is_named_for_any_text(const char *path)
{
    static const char *const extensions[] = {".txt", ".log", ".out", NULL};
    const char *dot = strrchr(basename(path), '.');

    return !dot || text_index(extensions, dot) >= 0;
}

/* What the text is, if what is written does not belong with it; else NULL. */
static const char *other_text(const char *path, const char *head, struct content wanted)
{
    const struct opening *found = find_opening(head);
    const bool replaces = wanted.format == FORMAT_PROMETHEUS || wanted.format == FORMAT_DOT;

    if (!head[strspn(head, " \t\r\n")] || is_torn_opening(head, wanted))
        return NULL;
    if (found && found->content.format != wanted.format)
        return "log in another format";
    if (found && found->content.appended != wanted.appended)
        return "log of other tables";
    if (found && (!replaces || !found->pattern[agreement(head, found->pattern)]))
        return NULL;
    if (strchr("{[", *head) && head[1] && strchr("\"{[ \r\n", head[1]))
        return "JSON document";
    if (wanted.format == FORMAT_TEXT && is_named_for_any_text(path))
        return NULL;
    /* Its header may be one that the user has narrowed, which csv_log.c judges. */
    if (is_same(wanted, (struct content){APPENDS_FRAMES, FORMAT_CSV}))
        return NULL;
    return "file of something else";
}

static const char *other_content(const char *path, const struct file_identity *identity,
                                 const struct strbuf *head, struct content wanted)
{
    if (identity->is_utf16)
        return "UTF-16 text";
    if (identity->kind == FILE_FRAME_LOG)
        return is_same(wanted, (struct content){APPENDS_FRAMES, FORMAT_JSON})
                   ? NULL
                   : "log of JSON frames";
    if (identity->is_trace_figures &&
        is_same(wanted, (struct content){APPENDS_SCOPES, FORMAT_JSON}))
        return NULL;
    if (strcmp(identity->name, "unknown") != 0)
        return identity->name;
    /* A power cut can leave zeros at the end of a log, but not in its first line. */
    if (strlen(head->data) < head->length && !strchr(head->data, '\n'))
        return "file that is no UTF-8 text";
    return other_text(path, head->data, wanted);
}

/* No reader gets past a gzip member that is cut short, so all that was added would be lost. */
static bool check_whole(struct stream *stream, const char *path, struct error *error)
{
    char *scratch = xmalloc(STEP_BYTES);
    ssize_t got = 1;

    while (got > 0)
        got = stream_read(stream, scratch, STEP_BYTES, error);
    free(scratch);
    return (got == 0 && !stream_was_cut(stream)) ||
           failed(error,
                  "cannot add to %s: its gzip data is cut short or damaged; name another file",
                  path);
}

static bool check_stream(struct stream *stream, const char *path,
                         const struct file_identity *identity, struct content wanted,
                         struct error *error)
{
    struct strbuf head = {0};
    const ssize_t length =
        stream_read_full(stream, strbuf_room(&head, HEAD_BYTES), HEAD_BYTES, error);

    strbuf_truncate(&head, length > 0 ? (size_t)length : 0);

    const char *other = other_content(path, identity, &head, wanted);
    strbuf_free(&head);
    if (other)
        return failed(error, "cannot write %s to %s: it is a %s; name another file",
                      format_specs[wanted.format].name, path, other);
    if (!text_equal(identity->compression, gzip_is_named(path) ? "gzip" : NULL))
        return failed(error, "cannot write %s: its content is %s, which its name does not say",
                      path, identity->compression ? identity->compression : "not compressed");
    return !identity->compression || check_whole(stream, path, error);
}

static bool is_an_input(const struct options *options, const struct stat *output)
{
    struct stat input;

    for (size_t i = 0; options->command == COMMAND_VIEW && i < options->operands.count; i++) {
        const char *path = options->operands.items[i];

        if ((text_equal(path, "-") ? fstat(STDIN_FILENO, &input) : stat(path, &input)) == 0 &&
            input.st_dev == output->st_dev && input.st_ino == output->st_ino)
            return true;
    }
    return false;
}

bool output_check_content(const struct options *options, enum appended appended,
                          struct error *error)
{
    const enum format usual = appended == APPENDS_MESSAGES ? FORMAT_JSON : FORMAT_TEXT;
    const struct content wanted = {appended, options->format ? options->format : usual};
    const char *path = options->output;
    struct file_identity identity;
    struct stat status;

    /* A file that may be written but not read cannot be judged. */
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        access(path, R_OK) != 0)
        return true;
    if (is_an_input(options, &status))
        return failed(error, "cannot write %s: it is what is being read; name another file", path);

    struct stream *stream = file_identify(path, &identity, error) ? stream_open(path, error) : NULL;
    if (!stream)
        return failed_within(error, "cannot add to the output");

    const bool fits = check_stream(stream, path, &identity, wanted, error);
    stream_close(stream);
    return fits;
}
