/* The browser: the captures, dumps, logs and traces of a folder, and what can be done with them. */
#pragma once

#include "monitor/session/session.h"
#include "ui/widget/view.h"

extern const struct keymap browser_keymap;

/* Borrows the configuration, which must outlive the program's loop. */
struct view *browser_view_create(const struct session_config *config, const char *dir);
