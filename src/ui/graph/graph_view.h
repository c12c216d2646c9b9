/* The pipeline view: the graph of whatever frame the player is showing, and its keys. */
#pragma once

#include "ui/widget/view.h"

extern const struct keymap graph_keymap;

/* Borrows the player. */
/* It opens on the node with that name, or on the trouble if the name is NULL or unknown. */
struct view *graph_view_create(struct player *player, const char *name, const char *source);
