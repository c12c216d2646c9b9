/*
 * One connected group of a graph, sorted into layers in flow order so that every link joins two
 * neighbouring layers. An edge that skips layers passes through each of them. One that closes a
 * cycle, or would add to a tangle, ends at once in a reference to its target instead.
 */
#pragma once

#include "output/graph/graph.h"

enum vertex_kind {
    VERTEX_NODE,
    VERTEX_PASSAGE,  /* for the edges out of `node` */
    VERTEX_BACKWARD, /* a reference to `node`, which lies earlier */
    VERTEX_FORWARD,  /* a reference to `node`, which lies far ahead */
};

struct graph_extent {
    int width, height;
    int port; /* the row, from its top, at which wires meet it */
};

typedef ARRAY(struct vertex *) vertex_list;

struct vertex {
    enum vertex_kind kind;
    uint32_t node;
    uint32_t layer;
    vertex_list inputs, outputs;
    double rank; /* its place in its layer */

    /* For the layout to fill in. */
    struct graph_extent extent;
    int row; /* of its port */
    struct trunk *fan_out, *fan_in;
};

struct layers {
    ARRAY(vertex_list) all; /* each from top to bottom; workers in the even ones */
    struct arena arena;
};

/* `by_node` is scratch space, with room for a pointer for each node of the graph. */
void layers_build(struct layers *layers, const struct graph *graph, const struct graph_group *group,
                  struct vertex **by_node);
void layers_free(struct layers *layers);
