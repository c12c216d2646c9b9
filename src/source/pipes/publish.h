/* From the roster to the model: each process is a node, and each channel in use a link. */
#pragma once

#include "source/pipes/roster.h"

/* After levels_judge. */
void roster_publish(struct roster *roster, struct pipeline *pipeline, const struct model *model);
/* Whether it is worth looking at: it is watched, or a part of a pipeline that was found. */
bool member_is_shown(const struct roster *roster, const struct member *member);
