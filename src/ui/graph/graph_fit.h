/* Chooses how much of a graph a window shows, and in how much detail. */
#pragma once

#include "output/graph/graph_part.h"
#include "ui/graph/graph_picture.h"

struct graph_window {
    int width, height;
    bool is_fixed_level;
    bool pans; /* so all is shown, whether or not it fits */
};

/*
 * All of the cut at the richest level that fits, in pieces if need be, or else as much as fits
 * around its centre. Replaces the nodes and, unless it is fixed, the level.
 */
void graph_fit(const struct graph_cut *cut, const struct graph_window *window, graph_indices *nodes,
               enum graph_level *level);
