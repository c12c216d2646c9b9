/* The order in which data passes the nodes of a graph. */
#pragma once

#include "output/graph/graph.h"

/*
 * Every node once, after those that feed it unless a cycle forbids that. A branch is followed to
 * its end before the next begins. Larger groups come first. The caller frees it.
 */
uint32_t *graph_flow_order(const struct graph *graph);
