/* The last step of building a graph. */
#pragma once

#include "output/graph/graph.h"

/* Sorts the nodes into groups, and shortens their names within each. */
void graph_form_groups(struct graph *graph);
