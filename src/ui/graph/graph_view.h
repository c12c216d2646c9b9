/* The pipeline view: the graph of whatever frame the player is showing, and its keys. */
#pragma once

#include "ui/widget/view.h"

extern const struct keymap graph_keymap;

/* Borrows the player. It opens on the node of that name, or if there is none, on the trouble. */
struct view *graph_view_create(struct player *player, const char *name, const char *source);
