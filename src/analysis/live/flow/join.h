/*
 * Findings about a join that waits for one input while another piles up, or a writer that waits for
 * its peers. The fault is in the node at which the awaited branch begins, or else in the wiring.
 */
#pragma once

#include "analysis/live/flow/node_check.h"

/* The claim may be on a node before it. */
void join_check(const struct node_check *check);
