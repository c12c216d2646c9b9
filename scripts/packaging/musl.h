/* Included before each source file of the static binary: where musl differs from glibc. */
#pragma once

#ifdef HAVE_CONFIG_H /* so not in configure's probes */
#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define DEFFILEMODE 0666

#ifndef RENAME_NOREPLACE
#define RENAME_NOREPLACE 1
#define renameat2(...) syscall(SYS_renameat2, __VA_ARGS__)
#endif

/* musl would take any locale but C for UTF-8, and so too the lack of one. */
static inline const char *musl_locale_of_environment(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};

    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *name = getenv(variables[i]);

        if (name && *name)
            return strcasestr(name, "UTF-8") || strcasestr(name, "utf8") ? "C.UTF-8" : "C";
    }
    return "C";
}

static inline char *musl_setlocale(int category, const char *name)
{
    return setlocale(category, name && !*name ? musl_locale_of_environment() : name);
}

/* Z, or a sign and hh, hhmm or hh:mm. */
static inline const char *musl_parse_zone(const char *text, long *offset)
{
    const int sign = *text == '-' ? -1 : 1;
    int fields[2] = {0}, count = 0;

    *offset = 0;
    if (*text != '+' && *text != '-')
        return *text == 'Z' ? text + 1 : NULL;
    for (text++; count < 2; count++) {
        const unsigned char *digits = (const unsigned char *)text + (count == 1 && *text == ':');

        if (!isdigit(digits[0]) || !isdigit(digits[1]))
            break;
        fields[count] = (digits[0] - '0') * 10 + digits[1] - '0';
        text = (const char *)digits + 2;
    }
    *offset = sign * (fields[0] * 3600 + fields[1] * 60);
    return count > 0 && fields[1] < 60 ? text : NULL;
}

/* musl has no %z. This has it as a format by itself. */
static inline char *musl_strptime(const char *text, const char *format, struct tm *parts)
{
    return strcmp(format, "%z") == 0 ? (char *)musl_parse_zone(text, &parts->tm_gmtoff)
                                     : strptime(text, format, parts);
}

#define setlocale musl_setlocale
#define strptime musl_strptime
#endif
