/*
 * Findings about too little coming: a flow that is below its expected or its usual rate, and one
 * that has stopped. Each is followed upstream to where it begins.
 */
#pragma once

#include "analysis/live/flow/node_check.h"

/* Judges the node's outputs, and its waits by join.h. The claims may be on nodes before it. */
void supply_check(const struct node_check *check);
