/* The browser's state, shared by its view and by the work that it does off the loop. */
#pragma once

#include "base/worker.h"
#include "monitor/files/folder.h"
#include "ui/dashboard/dashboard.h"
#include "ui/widget/grid.h"
#include "ui/widget/view.h"

enum {
    MARK_LIMIT = 2
};

struct browser {
    struct view view;
    const struct session_config *config;
    char *dir;
    struct dashboard_setup dashboard; /* for the sessions that it opens */
    struct folder_list list;
    struct grid grid;
    char *marks[MARK_LIMIT]; /* paths, the latest first; NULL for none */
    char *path_to_delete;    /* while its removal is being confirmed */

    struct worker *scanner, *file_worker; /* two, so that neither waits for the other */
    struct error scan_failure;            /* empty if there was none */
    const char *activity;                 /* of the file worker, in a word; NULL when idle */
};

enum file_job_kind {
    FILE_JOB_OPEN_SESSION,
    FILE_JOB_OPEN_TRACE,
    FILE_JOB_DESCRIBE,
    FILE_JOB_COMPARE,
    FILE_JOB_UNZIP,
    FILE_JOB_REMOVE,
};

/* Empties the list, which then fills as the folder is read. */
void browser_scan(struct browser *browser);
/* To be called after any change to the list. */
void browser_list_changed(struct browser *browser);
/* Does it on the file worker, and then shows the result. `other` is for comparing; else NULL. */
void browser_start_job(struct browser *browser, enum file_job_kind kind,
                       const struct folder_row *file, const struct folder_row *other);
