#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The reason matters most, so a long `what` is cut to leave room for it. */
__attribute__((format(printf, 3, 0))) static void compose(struct error *error, const char *why,
                                                          const char *format, va_list args)
{
    char what[sizeof error->text / 2];
    char text[sizeof error->text * 2];

    vsnprintf(what, sizeof what, format, args);
    snprintf(text, sizeof text, "%s: %s", what, why);
    memcpy(error->text, text, sizeof error->text);
    error->text[sizeof error->text - 1] = '\0';
}

void error_set(struct error *error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(error->text, sizeof error->text, format, args);
    va_end(args);
}

void error_set_errno(struct error *error, const char *format, ...)
{
    const int code = errno;
    va_list args;

    va_start(args, format);
    compose(error, strerror(code), format, args);
    va_end(args);
    errno = code;
}

void error_prefix(struct error *error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(error, error->text, format, args);
    va_end(args);
}
