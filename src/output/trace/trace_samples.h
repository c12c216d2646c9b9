/* The model's samples on a timeline: items of chains, services' durations, and trackers. */
#pragma once

#include "model/model.h"
#include "output/trace/trace_timeline.h"

/* `last_flow` numbers the flows of the whole trace. */
void timeline_add_samples(struct timeline *timeline, const struct model *model,
                          struct period period, int64_t *last_flow);
