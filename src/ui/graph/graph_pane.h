/* The pipeline on the screen: a window on its picture, a selection, and a level of detail. */
#pragma once

#include "ui/graph/graph_picture.h"
#include "ui/widget/prompt.h"

/* How the window is to follow the selection when it is next drawn. */
enum graph_scroll {
    SCROLL_CENTRE,
    SCROLL_REVEAL,
    SCROLL_FREE, /* it was panned, so the selection follows the window */
    SCROLL_SETTLED,
};

/* All zero is a pane without a frame. */
struct graph_pane {
    const struct frame *frame;
    struct graph whole;
    graph_indices shown; /* of the whole, of which `graph` is made */
    uint32_t centre;     /* likewise: what those lie around */
    bool unfolded;       /* hubs and idle queues are drawn like the rest */
    bool pans;           /* over all of it, which is then not cut to the window */
    struct graph graph;
    struct graph_picture picture;
    uint32_t selected; /* meaningless while the graph is empty */
    bool user_selects; /* until then the selection keeps to what is at fault */
    bool user_zooms;   /* until then the level is the richest that fits */
    enum graph_scroll scroll;
    int x, y, width, height; /* the window */
    int fitted_height;       /* its height when the level was chosen */
    char search[PROMPT_TEXT_SIZE];
};

/* Holds the frame, which may be NULL. The selection stays with its node while that exists. */
void graph_pane_show(struct graph_pane *pane, const struct frame *frame);
void graph_pane_draw(struct graph_pane *pane, struct area area);
void graph_pane_free(struct graph_pane *pane);

/* Selects the node of that name and source, if there is one. */
void graph_pane_select(struct graph_pane *pane, const char *name, const char *source);
/* NULL if the graph is empty. */
const struct graph_node *graph_pane_selected(const struct graph_pane *pane);

/* The rest need a graph that is not empty. */

void graph_pane_step(struct graph_pane *pane, int right, int down);
void graph_pane_pan(struct graph_pane *pane, int right, int down);
/* Shows everything, or else again what matters and fits. */
void graph_pane_toggle_all(struct graph_pane *pane);
void graph_pane_zoom(struct graph_pane *pane, int levels);
/*
 * Selects the next node, in that direction and in the order of the flow, that matches the
 * search; with direction 0 the selection itself will do. False if there is none.
 */
bool graph_pane_find(struct graph_pane *pane, int direction);
/* The same for the next that is at fault. */
bool graph_pane_find_fault(struct graph_pane *pane);
