#include "cli/progress.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"

enum {
    LINE_LIMIT = 80
};

static void rewrite(struct progress *progress, const char *text)
{
    struct pollfd terminal = {.fd = STDERR_FILENO, .events = POLLOUT};
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    struct winsize size;
    char line[LINE_LIMIT + 3];

    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || poll(&terminal, 1, 0) != 1 ||
        (foreground > 0 && foreground != getpgrp()))
        return;

    const size_t room =
        (size.ws_col > 0 && size.ws_col < LINE_LIMIT ? size.ws_col : LINE_LIMIT) - 1U;
    const size_t width = strnlen(text, room);
    const int length =
        snprintf(line, sizeof line, "%-*.*s\r", (int)progress->width, (int)width, text);
    file_write_all(STDERR_FILENO, line, (size_t)length);
    progress->width = width;
}

void progress_show(struct progress *progress, const char *format, ...)
{
    char text[LINE_LIMIT];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    rewrite(progress, text);
}

void progress_clear(struct progress *progress)
{
    if (progress->width > 0)
        rewrite(progress, "");
}
