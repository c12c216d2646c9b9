#include "cli/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/progress.h"

static void (*before_fatal)(void);

void report(const char *format, ...)
{
    struct strbuf line = {0};
    char text[2 * sizeof(struct error)];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    strbuf_add_text(&line, "pipetop: ");
    text_add_safe(&line, text);
    strbuf_add_char(&line, '\n');
    progress_clear();
    file_write_all(STDERR_FILENO, line.data, line.length);
    strbuf_free(&line);
}

int report_failure(const struct error *error)
{
    report("%s", error->text);
    return EXIT_FAILED;
}

size_t delivery_cells(const char *path)
{
    struct winsize size;

    if (path || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return SIZE_MAX;
    return size.ws_col;
}

int deliver(const char *path, const struct strbuf *result)
{
    struct error error;

    if (path) {
        const bool saved =
            file_prepare_new(path, &error) && file_save(path, result, DRAFT_NEW, &error);

        return saved ? EXIT_DONE : report_failure(&error);
    }
    if (file_write_all(STDOUT_FILENO, result->data, result->length) || errno == EPIPE)
        return EXIT_DONE;
    error_set_errno(&error, "cannot write to standard output");
    return report_failure(&error);
}

int deliver_announced(const char *path, const char *kind, const struct strbuf *result)
{
    struct strbuf line = {0};
    int status = deliver(path, result);

    if (status != EXIT_DONE || !path)
        return status;
    strbuf_format(&line, "%s: ", kind);
    text_add_safe(&line, path);
    strbuf_add_char(&line, '\n');
    status = deliver(NULL, &line);
    strbuf_free(&line);
    return status;
}

void report_before_fatal(void (*restore)(void))
{
    before_fatal = restore;
}

void report_out_of_memory(void)
{
    static const char message[] = "pipetop: cannot go on: out of memory\n";

    if (before_fatal)
        before_fatal();
    file_write_all(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILED);
}
