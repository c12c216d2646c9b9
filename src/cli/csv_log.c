#include "cli/csv_log.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/report.h"
#include "output/frame/sheets.h"

enum {
    HEADER_LIMIT = 64 << 10 /* bytes */
};

/* Has no keys if the file cannot be read, or if its first line is over the limit. */
static struct csv_header read_first_line(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct csv_header line = {0};

    if (fd < 0)
        return line;

    char *text = xcalloc(HEADER_LIMIT + 1, 1);
    if (read(fd, text, HEADER_LIMIT) > 0 && strchr(text, '\n'))
        line = csv_header_parse(text);
    free(text);
    close(fd);
    return line;
}

/* A log that was truncated under a running pipetop starts with a row, and so with a time. */
static bool is_header(const struct csv_header *line)
{
    struct csv_header known = sheets_csv_header(ALL_SHEETS);
    bool found = false;

    for (size_t i = 0; i < line->keys.count && !found; i++)
        found = csv_header_has(&known, line->keys.items[i]);
    csv_header_free(&known);
    return found && !isdigit((unsigned char)*line->keys.items[0]);
}

/* Newer columns go unmentioned, so that a script which appends to an old log stays quiet. */
static void report_lacking(const char *path, const struct csv_header *header, uint32_t sheets)
{
    struct csv_header wanted = sheets_released_header(sheets);
    const char *first = NULL;
    size_t lacking = 0;

    for (size_t i = 0; i < wanted.keys.count; i++)
        if (!csv_header_has(header, wanted.keys.items[i]) && lacking++ == 0)
            first = wanted.keys.items[i];
    if (first)
        report("%s keeps its own columns: %zu of these tables' are left out, starting with %s",
               path, lacking, first);
    csv_header_free(&wanted);
}

struct csv_header csv_log_header(const struct sink *sink, uint32_t sheets)
{
    if (sink->is_empty || !sink->path)
        return sheets_csv_header(sheets);

    struct csv_header header = read_first_line(sink->path);
    if (is_header(&header)) {
        report_lacking(sink->path, &header, sheets);
        return header;
    }
    csv_header_free(&header);
    report("found no header in the first %d KiB of %s: appending the usual columns",
           HEADER_LIMIT >> 10, sink->path);
    return sheets_csv_header(sheets);
}
