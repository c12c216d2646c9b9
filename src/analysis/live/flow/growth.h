/* Whether a link's queue grows. Its troughs are compared, since bursts move only its peaks. */
#pragma once

#include "analysis/live/flow/flow.h"

/* After flow_follow. */
void growth_follow(struct link *link, struct arrival arrival);
