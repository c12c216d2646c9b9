/* The file of the screen's default options: a long option a line, as `delay = 2` or `tree`. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

enum {
    CONFIG_SIZE_LIMIT = 64 * 1024
};

struct setting {
    const char *name;
    const char *value; /* NULL if the line has none */
};

/* NULL if there is no home to keep it in. The caller frees it. */
char *config_file_path(void);
/* A file that is not there reads as empty. */
bool config_file_read(const char *path, struct strbuf *text, struct error *error);
/* Takes the line at `*rest`, which it cuts up. False for one that is blank or a comment. */
bool config_file_take_line(char **rest, struct setting *setting);

/*
 * Replaces the lines that have these names, and keeps the others. Here a value of NULL removes the
 * setting, and an empty one is a flag.
 */
bool config_file_update(const char *path, const struct setting *settings, size_t count,
                        struct error *error);
