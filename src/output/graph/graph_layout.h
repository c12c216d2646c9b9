/*
 * A graph laid out in character cells. Groups lie one below another, in columns if need be, and
 * each flows from left to right. A wire leaves a box's port, runs up or down a trunk in the gap
 * between two layers, and ends at the next port.
 */
#pragma once

#include "output/graph/graph_layers.h"

struct graph_metrics {
    /* For a node, or a reference to one. */
    struct graph_extent (*measure)(const struct graph_node *node, enum vertex_kind kind,
                                   const void *context);
    const void *context;
    int lead;         /* cells of wire before the trunks of each gap */
    int spacing;      /* empty rows between two boxes of a layer */
    int heading_rows; /* above each group */
    int page_width;   /* at which loose nodes wrap */
    int page_height;  /* past which groups go side by side, if they can; 0 for never */
};

struct graph_box {
    enum vertex_kind kind;
    uint32_t node;
    int x, y;
    struct graph_extent extent;
};

struct graph_wire {
    uint32_t from, to; /* nodes; `to` is GRAPH_NONE where the wire only passes through a layer */
    int x0, y0;        /* its first cell */
    int trunk_x;
    int x1, y1; /* its last */
};

/* Where a group's boxes lie. */
struct graph_band {
    int y, width, height;
    int x;
};

struct graph_layout {
    ARRAY(struct graph_box) boxes; /* the first are the graph's nodes, in their order */
    ARRAY(struct graph_wire) wires;
    ARRAY(struct graph_band) bands; /* one for each group */
    int width, height;
};

void graph_lay_out(struct graph_layout *layout, const struct graph *graph,
                   const struct graph_metrics *metrics);
void graph_layout_free(struct graph_layout *layout);

/* The node that an arrow key leads to from `from`; `from` itself if there is none that way. */
uint32_t graph_layout_step(const struct graph_layout *layout, const struct graph *graph,
                           uint32_t from, int right, int down);
