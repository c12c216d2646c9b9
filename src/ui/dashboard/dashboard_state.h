/* What the dashboard shares with its keys. */
#pragma once

#include "ui/dashboard/dashboard.h"
#include "ui/dashboard/pane/panes.h"

struct dashboard {
    struct view view;
    struct player player;
    struct panes panes;
    const struct session_config *config;
    browser_opener *browse;
    defaults_saver *save_defaults;
    bool has_drawn_frame; /* the focus follows the foremost pane until then, and until a key */
    bool owns_session;
};

static inline struct panes *panes_of(struct view *view)
{
    return &((struct dashboard *)view)->panes;
}
