/* One row on a screen of its own: its figures, its findings, plots, and the table inside it. */
#pragma once

#include "ui/dashboard/cells.h"

extern const struct keymap detail_keymap;

/* For a row of one of the frame's lists; or for the machine, with system_table and no row. */
void detail_open(struct view *view, const struct table *table, const void *row);
/* For whatever a finding or an event names; the machine if the frame has no such row. */
void detail_open_subject(struct view *view, const char *subject, const char *source, int pid);
