/* A frame's graph, laid out at one level of detail, of which any part can be drawn. */
#pragma once

#include "ui/graph/graph_node.h"

struct graph_picture {
    const struct graph *graph;
    enum graph_level level;
    struct graph_layout layout;
    int width; /* with the groups' titles */
};

/* What to show of it. */
struct graph_focus {
    int x, y;           /* of the top left corner */
    uint32_t selected;  /* a node */
    const char *search; /* empty for none */
};

/* Borrows the graph. */
void graph_picture_make(struct graph_picture *picture, const struct graph *graph,
                        enum graph_level level, int page_width, int page_height);
void graph_picture_free(struct graph_picture *picture);
void graph_picture_draw(const struct graph_picture *picture, struct area area,
                        const struct graph_focus *focus);
