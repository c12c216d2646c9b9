/* How the panes share the screen. */
#pragma once

#include "ui/dashboard/pane/panes.h"

void panes_draw(struct panes *panes, struct area area);
