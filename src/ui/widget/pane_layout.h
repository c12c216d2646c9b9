/* Shares the height of the screen out among panes that lie one above the other. */
#pragma once

#include <stddef.h>

enum {
    PANE_FOLDED = 1 /* line */
};

struct pane_claim {
    int wanted; /* lines; PANE_FOLDED for a pane that has nothing to show */
    int least;  /* with fewer it is of no use, and is folded */
    int weight;
    int height; /* the result; 0 if there is no room even to fold it */
};

/* The last panes are folded first, but never the one at `focus`, which may be out of range. */
void pane_layout_share(struct pane_claim *claims, size_t count, size_t focus, int height);
