/* The main screen of a session, live or recorded: the header and the panes. */
#pragma once

#include "monitor/session/session.h"
#include "output/frame/process_choice.h"
#include "ui/widget/keymap.h"

/* The browser opens dashboards, and so lies above them: a dashboard is told how to open it. */
typedef struct view *browser_opener(const struct session_config *config, const char *dir);

/* Makes those the defaults. Returns where they were put, which the caller frees; or NULL. */
typedef char *defaults_saver(const struct process_choice *choice, const char *sort,
                             struct error *error);

struct dashboard_setup {
    const struct session_config *config; /* must outlive the view */
    bool owns_session;                   /* it is closed with the view */
    struct time_spec at;                 /* unless it is given, the usual place */
    const char *sort, *filter;           /* either may be NULL */
    browser_opener *browse;
    struct process_choice processes;
    defaults_saver *save_defaults; /* may be NULL */
};

extern const struct keymap pane_keymap, process_keymap, views_keymap;

struct view *dashboard_create(struct session *session, const struct dashboard_setup *setup);
