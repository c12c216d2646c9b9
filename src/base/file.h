/* Whole files: read within a limit, and written completely or not at all. All of these block. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

/* Replaces the content of `out`. Refuses a folder, and more than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct strbuf *out, struct error *error);

/* Only a plain file of this user's, as others may write the folder. On failure errno says why. */
bool file_read_own(const char *path, size_t limit, struct strbuf *out);

/* Retries short writes. On failure errno says why. */
bool file_write_all(int fd, const void *data, size_t length);

/*
 * A file that has no name, or a hidden one, until it is complete. Where the file system has
 * O_TMPFILE, not even a kill leaves anything behind.
 */
struct draft {
    int fd;
    char *path;
    char *temporary; /* NULL while the file has no name */
};

enum draft_mode {
    DRAFT_NEW,     /* durable; fails with errno EEXIST if the path is taken */
    DRAFT_REPLACE, /* not synced: for files that are rewritten all the time */
};

bool draft_open(struct draft *draft, const char *path, struct error *error);
/* Gives the file its name. Closes the draft either way. */
bool draft_commit(struct draft *draft, enum draft_mode mode, struct error *error);
void draft_discard(struct draft *draft);

/* Gzips if the path ends in .gz. */
bool file_save(const char *path, const struct strbuf *content, enum draft_mode mode,
               struct error *error);

/* Makes the missing parent folders, then proves that a new file could be saved at `path`. */
bool file_prepare_new(const char *path, struct error *error);
