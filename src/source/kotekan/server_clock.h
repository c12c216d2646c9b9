/* Relates the times that a server writes, on its wall clock, to the model's. */
#pragma once

#include "model/model.h"

struct server_clock {
    nanos offset;      /* the server's wall clock, less the model's monotonic one */
    nanos date_offset; /* the same by the Date header that was last believed */
};

struct server_clock server_clock_like_ours(const struct model *model);
/* The Date header, which is good to a second, of a reply that has just come; 0 for none. */
void server_clock_see_date(struct server_clock *clock, nanos date, nanos now);
/* A time written on something that is known to have happened within the period. */
void server_clock_see_stamp(struct server_clock *clock, nanos stamp, struct period period);
