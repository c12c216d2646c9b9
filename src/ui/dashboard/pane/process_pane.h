/* The table of processes: flat or as a tree, with or without their threads. */
#pragma once

#include "ui/dashboard/pane/pane_kinds.h"
#include "ui/dashboard/pane/process_tree.h"

struct process_pane {
    struct grid grid;
    struct process_choice choice; /* its columns are kept by the grid instead */
    char user[PROMPT_TEXT_SIZE];
    ARRAY(int) folded;                     /* pids whose descendants are not shown */
    ARRAY(struct branch) branches;         /* by position; empty when the rows are flat */
    ARRAY(struct process_row) thread_rows; /* threads, dressed as processes */
};

extern const struct pane_ops process_pane_ops;

void process_pane_annotate(const struct grid *grid, struct strbuf *title);
void process_pane_summarise(struct grid *grid, int width, struct strbuf *line);
/* Copies it. Columns that it does not name stay as they are. */
void process_pane_choose(struct process_pane *pane, struct process_choice choice);
/* Hides what is beneath the selected process in the tree, or shows it again. */
void process_pane_fold(struct process_pane *pane);
/* The same for all that lie just beneath a root. */
void process_pane_fold_all(struct process_pane *pane);
/* Says which processes were drawn last. */
void process_pane_attend(struct process_pane *pane, struct attention *attention);
