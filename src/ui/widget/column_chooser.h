/* A list of a grid's columns, in which to show, hide and sort by them. */
#pragma once

#include "ui/widget/grid.h"

extern const struct keymap chooser_keymap;

/* The grid must outlive the view. */
struct view *column_chooser_create(struct grid *target);
