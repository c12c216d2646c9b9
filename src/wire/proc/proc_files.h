/* The small text files of /proc and /sys, under a root that tests can replace. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/array.h"
#include "base/map.h"
#include "base/strbuf.h"

enum {
    PROC_FILE_LIMIT = 16 << 20
};

struct proc_files {
    char *root;
    struct strbuf content;
    struct map kept; /* descriptors left open, by path */
    size_t kept_limit;
};

typedef ARRAY(int) id_list;

/* `root` is "" for the real one. Paths below begin with a slash and are relative to it. */
void proc_files_init(struct proc_files *files, const char *root);
void proc_files_free(struct proc_files *files);

/* The content, good until the next read; or NULL, and errno says why. */
PRINTF_LIKE(2) const char *proc_read(struct proc_files *files, const char *format, ...);
/*
 * The same for a file that will soon be read again. Opening costs as much as reading, so it is
 * kept open while there are descriptors to spare.
 */
PRINTF_LIKE(2) const char *proc_read_often(struct proc_files *files, const char *format, ...);
/* Closes the files that have not been read since the last call. */
void proc_files_tidy(struct proc_files *files);

/* The content of a file that proc_open_file opened. */
const char *proc_read_open(struct proc_files *files, int fd);
/*
 * Raises the limit on descriptors if it may, and returns how many the caller can hold. Each takes a
 * page of the kernel's memory.
 */
size_t proc_files_widen(void);

/* The first line of a file, without its end. */
PRINTF_LIKE(2) const char *proc_read_line(struct proc_files *files, const char *format, ...);
PRINTF_LIKE(2) const char *proc_read_link(struct proc_files *files, const char *format, ...);
PRINTF_LIKE(3)
bool proc_stat_file(const struct proc_files *files, struct stat *status, const char *format, ...);
PRINTF_LIKE(3)
bool proc_stat_space(const struct proc_files *files, struct statvfs *space, const char *format,
                     ...);
/* A non-blocking descriptor, or -1. */
PRINTF_LIKE(2) int proc_open_file(struct proc_files *files, const char *format, ...);

/* Replaces `ids` with the numbers of a folder's entries that are named `prefix` and a number. */
PRINTF_LIKE(4)
bool proc_list(struct proc_files *files, id_list *ids, const char *prefix, const char *format, ...);
