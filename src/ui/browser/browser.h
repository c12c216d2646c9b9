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
    char *doomed;            /* the path whose removal is being confirmed */

    struct worker *scanner, *labourer; /* two, so that neither waits for the other */
    struct error scan_failure;         /* empty if there was none */
    const char *activity;              /* of the labourer, in a word; NULL when idle */
};

enum chore_kind {
    CHORE_OPEN_SESSION,
    CHORE_OPEN_TRACE,
    CHORE_DESCRIBE,
    CHORE_COMPARE,
    CHORE_UNZIP,
    CHORE_REMOVE,
};

/* Empties the list, which then fills as the folder is read. */
void browser_scan(struct browser *browser);
/* To be called after any change to the list. */
void browser_list_changed(struct browser *browser);
/* Does it on the labourer, and then shows the result. `other` is for comparing; else NULL. */
void browser_start_chore(struct browser *browser, enum chore_kind kind,
                         const struct folder_row *file, const struct folder_row *other);
