/* The words around a graph, which must not be empty. */
#pragma once

#include "ui/graph/graph_pane.h"

/* How much of it is shown, in what detail, and where there is more. */
void graph_draw_heading(const struct graph_pane *pane, struct area rule);
/* What is folded away, and then the selection with its neighbours, in three lines. */
void graph_draw_status(const struct graph_pane *pane, struct area area);
