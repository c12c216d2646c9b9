#include "cli/progress.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#define FIRST_AFTER (400 * MILLISECOND)
#define PERIOD (200 * MILLISECOND)

enum {
    LINE_LIMIT = 80,
    LARGE_BYTES = 1 << 20,
};

static size_t shown_cells;
static nanos due; /* 0 before the work has begun */

bool progress_is_due(nanos now)
{
    if (due == 0)
        due = now + FIRST_AFTER;
    if (now < due)
        return false;
    due = now + PERIOD;
    return true;
}

static void rewrite(const char *text)
{
    struct pollfd terminal = {.fd = STDERR_FILENO, .events = POLLOUT};
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    struct winsize size;
    struct strbuf line = {0};

    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || poll(&terminal, 1, 0) != 1 ||
        (foreground > 0 && foreground != getpgrp()))
        return;

    const size_t room = size_min(size.ws_col ? size.ws_col : LINE_LIMIT, LINE_LIMIT) - 1;
    const size_t cells = text_add_cut(&line, text, room);
    strbuf_repeat(&line, ' ', shown_cells > cells ? shown_cells - cells : 0);
    strbuf_add_char(&line, '\r');
    file_write_all(STDERR_FILENO, line.data, line.length);
    strbuf_free(&line);
    shown_cells = cells;
}

void progress_show(const char *format, ...)
{
    char text[4 * LINE_LIMIT];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    rewrite(text);
}

void progress_show_reading(const char *const *paths, size_t count)
{
    char size[NUMBER_TEXT_SIZE];
    struct stat status;
    double bytes = 0;

    for (size_t i = 0; i < count; i++)
        if (stat(paths[i], &status) == 0 && S_ISREG(status.st_mode))
            bytes += (double)status.st_size;
    if (bytes < LARGE_BYTES)
        return;
    number_bytes(size, bytes, 5);
    if (count == 1)
        progress_show("Reading %s (%s)", basename(paths[0]), size);
    else
        progress_show("Reading %zu files (%s)", count, size);
}

void progress_clear(void)
{
    if (shown_cells > 0)
        rewrite("");
    due = 0;
}
