/* Every finding and event of a session on one timeline, the newest first. */
#pragma once

#include "ui/dashboard/player.h"

extern const struct keymap log_keymap;

struct view *log_view_create(struct player *player);
