/* What the dashboard shares with its keys. */
#pragma once

#include "ui/dashboard/dashboard.h"
#include "ui/dashboard/panes.h"

struct dashboard {
    struct view view;
    struct player player;
    struct panes panes;
    const struct session_config *config;
    browser_opener *browse;
    bool owns_session;
    bool has_settled; /* the focus has been put on a pane that has rows */
};
