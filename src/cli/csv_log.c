#include "cli/csv_log.h"

#include <ctype.h>

#include "cli/report.h"
#include "output/frame/sheets.h"
#include "wire/stream.h"

enum {
    HEADER_LIMIT = 64 << 10 /* bytes */
};

/* Has no keys if the file cannot be read, or if its first line is over the limit. */
static struct csv_header read_first_line(const char *path)
{
    struct error ignored;
    struct stream *stream = stream_open(path, &ignored);
    char *text = xcalloc(HEADER_LIMIT + 1, 1);
    struct csv_header line = {0};

    if (stream && stream_read_full(stream, text, HEADER_LIMIT, &ignored) > 0 &&
        strcspn(text, "\n") < HEADER_LIMIT)
        line = csv_header_parse(text);
    free(text);
    stream_close(stream);
    return line;
}

/* A log that was truncated under release 1.0.0 starts with a row: a time, and a table's name. */
static bool is_row(const struct csv_header *line)
{
    struct error ignored;
    uint32_t sheets;

    return line->keys.count > 1 && isdigit((unsigned char)*line->keys.items[0]) &&
           sheets_parse(line->keys.items[1], &sheets, &ignored);
}

static bool is_header(const struct csv_header *line)
{
    struct csv_header known = sheets_csv_header(ALL_SHEETS);
    bool found = false;

    for (size_t i = 0; i < line->keys.count && !found; i++)
        found = csv_header_has(&known, line->keys.items[i]);
    csv_header_free(&known);
    return found;
}

/* Only the sheets' columns of release 1.0.0 count, so that a log begun under it lacks none. */
static size_t count_lacking(const struct csv_header *header, uint32_t sheets)
{
    struct csv_header wanted = sheets_released_header(sheets);
    size_t lacking = 0;

    for (size_t i = 0; i < wanted.keys.count; i++)
        lacking += !csv_header_has(header, wanted.keys.items[i]);
    csv_header_free(&wanted);
    return lacking;
}

/* Unlike a header that the user has narrowed, one of pipetop's own has all of some table. */
static bool is_of_other_tables(const struct csv_header *header)
{
    const struct csv_header none = {0};

    for (uint32_t sheet = 1; sheet; sheet <<= 1)
        if (count_lacking(&none, sheet) > count_lacking(&none, 0) &&
            count_lacking(header, sheet) == 0)
            return true;
    return !csv_header_has(header, "time") && !csv_header_has(header, "table");
}

bool csv_log_header(struct sink *sink, uint32_t sheets, struct csv_header *header,
                    struct error *error)
{
    *header = sink_needs_header(sink) || !sink->path ? sheets_csv_header(sheets)
                                                     : read_first_line(sink->path);
    if (header->keys.count == 0 || is_row(header)) {
        csv_header_free(header);
        *header = sheets_csv_header(sheets);
        report("found no header in the first %d KiB of %s: appending the usual one",
               HEADER_LIMIT >> 10, sink->path);
        sink->is_empty = true;
        return true;
    }

    if (!is_header(header))
        return failed(error, "cannot write %s: it is a file of something else; name another file",
                      sink->path);

    const size_t lacking = count_lacking(header, sheets);
    if (lacking > 0 && is_of_other_tables(header))
        return failed(error,
                      "cannot write %s: its header is that of other tables; name another file",
                      sink->path);
    if (lacking > 0)
        report("%s keeps its own columns: %zu of these tables' are left out", sink->path, lacking);
    return true;
}
