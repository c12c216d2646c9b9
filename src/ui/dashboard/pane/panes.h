/* The panes of the main screen, and what is in each. A pane is an index into pane_kinds. */
#pragma once

#include "output/columns/columns.h"
#include "ui/dashboard/pane/pane_kinds.h"
#include "ui/dashboard/pane/process_pane.h"

struct panes {
    struct player *player;
    uint64_t revision;  /* of the frame that the grids hold */
    bool lacks_history; /* there was no time to load all that they are made from */
    struct grid *grids[PANE_LIMIT];
    struct pane_state {
        int lines;           /* that it has to show */
        int claimed;         /* the most of late, so that the panes do not jump up and down */
        uint64_t claimed_at; /* a revision */
        bool leads;
        bool is_unrelated; /* to what leads */
    } states[PANE_LIMIT];
    size_t order[PANE_LIMIT]; /* from the top of the screen down */
    size_t focus;
    int width;
    bool zoomed;
};

void panes_init(struct panes *panes, struct player *player);
void panes_free(struct panes *panes);

void panes_set_width(struct panes *panes, int width);

/* The pane that shows that table, which must have one. */
size_t pane_of(const struct table *table);
/* Up to date with the player's frame. */
struct grid *panes_grid(struct panes *panes, size_t pane);
bool panes_has_rows(struct panes *panes, size_t pane);
/* The pane whose number and place it has: its own, unless it stands in for an empty one. */
size_t panes_place(const struct panes *panes, size_t pane);
/* The pane that is in that place, which may be past the last. */
size_t panes_at(struct panes *panes, size_t place);
/* The pane that matters most just now. */
size_t panes_foremost(struct panes *panes);
/* Appends why a pane has nothing, and what would feed it. */
void panes_explain_absence(const struct panes *panes, size_t pane, struct strbuf *out);
/* In the pane that has the focus. */
struct pick panes_selected(struct panes *panes);

static inline struct process_pane *panes_processes(struct panes *panes)
{
    return (struct process_pane *)panes_grid(panes, pane_of(&process_table));
}
