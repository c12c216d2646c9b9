/* The panes of the main screen, and how they share it. A pane is an index into pane_kinds. */
#pragma once

#include "output/columns/columns.h"
#include "ui/dashboard/pane_kinds.h"
#include "ui/dashboard/process_pane.h"

struct panes {
    struct player *player;
    uint64_t revision; /* of the frame that the grids hold */
    struct grid *grids[PANE_LIMIT];
    size_t focus;
    bool zoomed;
};

void panes_init(struct panes *panes, struct player *player);
void panes_free(struct panes *panes);

/* The pane that shows that table, which must have one. */
size_t pane_of(const struct table *table);
/* Up to date with the player's frame. */
struct grid *panes_grid(struct panes *panes, size_t pane);
bool panes_has_rows(const struct panes *panes, size_t pane);
/* False for a pane that has neither rows nor a remedy, and for an index past the last. */
bool panes_shows(const struct panes *panes, size_t pane);
/* A row of the focused pane's table, or NULL. */
const void *panes_selected(struct panes *panes);

static inline struct process_pane *panes_processes(struct panes *panes)
{
    return (struct process_pane *)panes_grid(panes, pane_of(&process_table));
}

void panes_draw(struct panes *panes, struct area area);
