/* Stages joined with their trackers: a line for each tracker that there is room for. */
#pragma once

#include "ui/dashboard/pane/pane_kinds.h"

extern const struct pane_ops stage_pane_ops;

void stage_pane_annotate(const struct grid *grid, struct strbuf *title);
