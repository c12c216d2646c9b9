/* How one node of the pipeline looks, at each level of detail. */
#pragma once

#include "output/graph/graph_layout.h"
#include "ui/term/canvas.h"

enum graph_level {
    LEVEL_NAMES,
    LEVEL_LOAD,
    LEVEL_TRACKERS,
    LEVEL_COUNT,
};

/* Shortens the names that are too long for a level, so that they still differ. */
void graph_label_nodes(struct graph *graph);
/* A node, or a reference to one, in cells. It does not depend on figures, so nothing jitters. */
struct graph_extent graph_node_measure(const struct graph_node *node, enum vertex_kind kind,
                                       enum graph_level level);
/* Fills an area of that size. `accent`, unless it is STYLE_PLAIN, is for the name. */
void graph_node_draw(struct area area, const struct graph_node *node, enum vertex_kind kind,
                     enum graph_level level, enum style accent);
/* Its whole name and all of its figures, on one line. */
void graph_node_describe(struct area line, const struct graph_node *node);
