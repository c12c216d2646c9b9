/* The part of a graph that is worth its room: less the clutter, and around one node. */
#pragma once

#include "output/graph/graph.h"

struct graph_cut {
    const struct graph *whole;
    uint32_t centre; /* is never folded, and nor are its edges */
    bool folds;      /* idle queues, and the edges into hubs */
};

/* A process that reads so many queues that its edges would hide all the others. */
bool graph_is_hub(const struct graph_node *node);
bool graph_is_idle(const struct graph_node *node);
size_t graph_count(const struct graph *graph, bool (*is)(const struct graph_node *node));

/*
 * Appends the nodes that `start` reaches, the nearest first, but for those that are folded or
 * `taken`, which has a flag for each node of the whole. The start is appended in any case.
 */
void graph_cut_spread(const struct graph_cut *cut, uint32_t start, const bool *taken, size_t most,
                      graph_indices *nodes);
bool graph_cut_folds(const struct graph_cut *cut, uint32_t node);
/*
 * Makes a graph of those nodes, which borrows from the whole. GRAPH_NONE parts the list into pieces
 * with no edges between them, and a node may be in several.
 */
void graph_cut_take(const struct graph_cut *cut, const graph_indices *nodes, struct graph *part);
/* For each node of the whole, whether the part has it. The caller frees them. */
bool *graph_part_flags(const struct graph *part, const struct graph *whole);
