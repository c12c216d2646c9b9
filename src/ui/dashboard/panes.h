/* The tables of the main screen, and how they share it. */
#pragma once

#include "ui/dashboard/process_pane.h"
#include "ui/dashboard/stage_pane.h"

enum pane {
    PANE_SERVICES,
    PANE_PROCESSES,
    PANE_STAGES,
    PANE_LATENCY,
    PANE_HOPS, /* there only while a source knows a chain */
    PANE_COUNT,
};

struct panes {
    struct player *player;
    uint64_t revision; /* of the frame that the grids hold */
    struct grid services, latency, hops;
    struct process_pane processes;
    struct stage_pane stages;
    enum pane focus;
    bool zoomed;
};

/* The panes must not move afterwards. */
void panes_init(struct panes *panes, struct player *player);
void panes_free(struct panes *panes);

/* The frame's table whose rows the pane shows. */
const struct table *pane_table(enum pane pane);
/* Up to date with the player's frame. */
struct grid *panes_grid(struct panes *panes, enum pane pane);
bool panes_has_rows(const struct panes *panes, enum pane pane);
/* A row of the focused pane's table, or NULL. */
const void *panes_selected(struct panes *panes);

void panes_draw(struct panes *panes, struct area area);
