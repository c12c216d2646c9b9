/*
 * The frame's durations, less those that another pane has; and the machine's own: how long the
 * busiest processes wait for a core, and how long the disks take.
 */
#pragma once

#include "ui/dashboard/pane/pane_kinds.h"

extern const struct pane_ops latency_pane_ops;

void latency_pane_annotate(const struct grid *grid, struct strbuf *title);
void latency_pane_summarise(struct grid *grid, int width, struct strbuf *line);
