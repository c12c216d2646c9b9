/* The files of a folder that pipetop can show, told by their content. Reading them can block. */
#pragma once

#include "monitor/files/file_kind.h"
#include "output/table/table.h"

enum {
    FOLDER_ENTRY_LIMIT = 100000
};

struct folder_row {
    const char *name, *path;
    enum file_kind kind;
    const char *kind_name;
    const char *compression; /* NULL for none */
    nanos time;              /* wall */
    const char *local_time;
    const char *time_source; /* "content", or "mtime" where that does not say */
    double bytes;            /* NaN for a folder */
    bool is_folder;          /* plain, or one run's trace */
};

/* All zero is an empty list. */
struct folder_list {
    ARRAY(struct folder_row) rows;
    size_t unreadable; /* files that could not be looked into */
    bool truncated;    /* the folder has more than FOLDER_ENTRY_LIMIT entries */
    struct arena arena;
};

extern const struct table folder_table;

/* NULL on failure. */
struct folder_scan *folder_scan_open(const char *dir, struct error *error);
/* Looks at one more entry, and adds it if it is of interest. False after the last. */
bool folder_scan_step(struct folder_scan *scan, struct folder_list *list);
void folder_scan_close(struct folder_scan *scan);

/* Adds the file at `path` if it is of interest. */
void folder_list_add(struct folder_list *list, const char *path);
/* Adds copies of all that `more` holds. */
void folder_list_merge(struct folder_list *list, const struct folder_list *more);
void folder_list_remove(struct folder_list *list, const char *path);
/* Newest first, and plain folders last. */
void folder_list_sort(struct folder_list *list);
void folder_list_free(struct folder_list *list);
