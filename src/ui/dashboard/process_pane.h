/* The table of processes: flat or as a tree, with or without their threads. */
#pragma once

#include "ui/dashboard/pane_kinds.h"
#include "ui/dashboard/process_tree.h"

struct process_pane {
    struct grid grid;
    bool tree, threads;
    ARRAY(struct branch) branches;         /* by position; empty when the rows are flat */
    ARRAY(struct process_row) thread_rows; /* threads, dressed as processes */
};

extern const struct pane_ops process_pane_ops;

void process_pane_annotate(const struct grid *grid, struct strbuf *title);
void process_pane_set_shape(struct process_pane *pane, bool tree, bool threads);
/* Says which processes were drawn last. */
void process_pane_attend(struct process_pane *pane, struct attention *attention);
