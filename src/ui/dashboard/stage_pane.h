/* Stages joined with their trackers: a line for each tracker that there is room for. */
#pragma once

#include "ui/dashboard/cells.h"

struct stage_line {
    struct stage_row stage;
    struct tracker_row tracker;         /* all unknown for a stage that has none */
    const struct tracker_row *original; /* the frame's own; NULL for none */
};

struct stage_pane {
    struct grid grid;
    struct table table;
    struct column columns[GRID_COLUMN_LIMIT];
    size_t stage_columns; /* these come first */
    ARRAY(struct stage_line) lines;
    size_t room; /* in lines; see stage_pane_fit */
};

/* The pane must not move afterwards. */
void stage_pane_init(struct stage_pane *pane, struct player *player);
void stage_pane_free(struct stage_pane *pane);

/* The lines that it would take to show every tracker. */
size_t stage_pane_lines(const struct frame *frame);
/* Shows as many trackers of each stage as fit in that many lines, and at least one. */
void stage_pane_fit(struct stage_pane *pane, size_t lines);
