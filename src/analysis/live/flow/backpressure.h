/*
 * Where items pile up. Back-pressure fills every link upstream of a slow node, so the suspect is
 * not the one with the fullest input but the one that has work on all sides and room to put it.
 */
#pragma once

#include "model/model.h"

/* If the links have been read again: judges their levels, and updates every node's `standing`. */
void backpressure_follow(struct pipeline *pipeline, const struct model *model);

/* Whether the node has looked like the bottleneck for long enough to say so. */
bool backpressure_is_bottleneck(const struct pipeline *pipeline, const struct node *node,
                                nanos now);
/* When a suspect last moved, which its input can tell if that was before it was first seen. */
nanos backpressure_still_since(const struct node *node);
/* Whether a watchdog is about to fire at the node, or at one that it holds up. */
bool backpressure_trips_watchdog(const struct node *node);
/* Whether a suspect has stood still for longer than a slow node would. */
bool backpressure_is_hung(const struct pipeline *pipeline, const struct node *node);
