/* What stands above every view of a session: the machine, the sources, findings and the time. */
#pragma once

#include "ui/dashboard/player.h"

/* Returns what is left of the area. Before the first frame it says so and leaves nothing. */
struct area header_draw(struct player *player, struct area area);
