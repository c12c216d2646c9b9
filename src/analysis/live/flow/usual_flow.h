/* Learns each link's usual rate and pauses, and so tells a flow that stops or falls. */
#pragma once

#include "analysis/live/flow/flow.h"

/* After flow_follow, and once the link's level has been judged. */
void usual_flow_follow(struct link *link, struct arrival arrival);

/* Whether it flowed regularly, and has now had room but no arrival for far longer than usual. */
bool flow_has_stopped(const struct link *link);
/* Whether an arrival is overdue, or none has been seen. A weaker test than the one above. */
bool flow_is_quiet(const struct link *link);
/* Whether its recent rate is known to be the usual one, and what it was before that time. */
bool flow_is_as_before(const struct link *link, nanos time);
/* In the link's unit, a second; NaN if it has not been seen to flow. */
double flow_usual_rate(const struct link *link);
