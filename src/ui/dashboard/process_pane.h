/* The table of processes: flat or as a tree, with or without their threads. */
#pragma once

#include "ui/dashboard/cells.h"
#include "ui/dashboard/process_tree.h"

struct process_pane {
    struct grid grid;
    bool tree, threads;
    ARRAY(struct branch) branches;         /* by position; empty when the rows are flat */
    ARRAY(struct process_row) thread_rows; /* threads, dressed as processes */
};

void process_pane_init(struct process_pane *pane, struct player *player);
void process_pane_free(struct process_pane *pane);

void process_pane_set_shape(struct process_pane *pane, bool tree, bool threads);
/* For a thread, its process. NULL if there are no rows. */
const struct process_row *process_pane_selected(struct process_pane *pane);
/* Says which processes were drawn last. */
void process_pane_attend(struct process_pane *pane, struct attention *attention);
