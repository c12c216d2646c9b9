/* What a view's tables of keys amount to: who gets a key, the footer and the help. */
#pragma once

#include "ui/widget/view.h"

/* The keys that work everywhere. */
extern const struct keymap general_keymap;

/* The binding that takes the key in that view just now, or NULL. */
const struct binding *view_binding(struct view *view, int key);
void footer_draw(struct view *view, struct area area);
