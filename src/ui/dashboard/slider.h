/* The line that shows where the frame on screen lies in time, and where findings and events do. */
#pragma once

#include "ui/dashboard/player.h"

void slider_draw(const struct player *player, struct area line);
