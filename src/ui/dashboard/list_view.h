/* One of a frame's lists that has no pane, on a screen of its own. */
#pragma once

#include "ui/dashboard/player.h"

extern const struct keymap list_keymap;

struct view *list_view_of_sources(struct player *player);
struct view *list_view_of_buffers(struct player *player);
struct view *list_view_of_interrupts(struct player *player);
