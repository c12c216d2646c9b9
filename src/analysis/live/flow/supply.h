/*
 * Findings about too little coming: a flow that is below its expected or its usual rate, one that
 * has stopped, and one that a join waits for. Each is followed upstream to where it begins.
 */
#pragma once

#include "analysis/live/flow/node_check.h"

/* Judges the node's outputs and what it waits for. The claims may be on nodes before it. */
void supply_check(const struct node_check *check);
