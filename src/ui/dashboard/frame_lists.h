/* The frame's lists that have no pane. */
#pragma once

#include "ui/dashboard/player.h"

struct view *list_view_of_sources(struct player *player);
struct view *list_view_of_buffers(struct player *player);
