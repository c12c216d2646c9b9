/* The pipeline view: the graph of whatever frame the player is showing, and its keys. */
#pragma once

#include "ui/widget/view.h"

extern const struct keymap graph_keymap;

/* Borrows the player. */
struct view *graph_view_create(struct player *player);
