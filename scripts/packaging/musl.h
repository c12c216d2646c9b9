/* Included before each source file of the static binary: where musl differs from glibc. */
#pragma once

#ifdef HAVE_CONFIG_H /* so not in configure's probes */
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFFILEMODE 0666

/* Hints that musl's allocator does not need. */
#define mallopt(parameter, value) ((void)0)
#define malloc_trim(pad) ((void)0)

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

#define setlocale musl_setlocale
#endif
