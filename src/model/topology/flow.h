/*
 * Where frames pile up. Back-pressure fills every buffer upstream of a slow stage, so the suspect
 * is not the one with the fullest input but the one that has work on all sides and room to put it.
 */
#pragma once

#include "model/topology/pipeline.h"

/* After each reading of all the buffers: updates every stage's `flow`. */
void flow_assess(struct pipeline *pipeline, const struct model *model);

/* Whether that many frames are, or are one short of, all that the buffer holds. */
bool flow_is_high(const struct buffer *buffer, int frames);
/* Whether the stage has looked like the bottleneck, or been blocked, long enough to say so. */
bool flow_is_bottleneck(const struct pipeline *pipeline, const struct stage *stage);
bool flow_is_blocked(const struct pipeline *pipeline, const struct stage *stage);
/* Whether a suspect has stood still for longer than a slow stage would. */
bool flow_is_hung(const struct pipeline *pipeline, const struct stage *stage);
