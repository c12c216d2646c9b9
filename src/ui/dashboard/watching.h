/* Watching a process from the screen, and letting it go. */
#pragma once

#include "ui/dashboard/pane/pane_kinds.h"

/* Whether processes can be watched from that view: it is of the live system. */
bool watching_is_possible(struct view *view);
/* For the process behind the row. It says what it did. */
void watching_toggle(struct view *view, struct pick pick);
/* Starts to, if the row is a process or a stage of the machine, and nobody watches it yet. */
void watching_begin(struct view *view, struct pick pick);
