#include "source/kotekan/server_clock.h"

#define DATE_TOLERANCE (1500 * MILLISECOND)
#define FUTURE_TOLERANCE (100 * MILLISECOND)
#define PAST_TOLERANCE (1500 * MILLISECOND)

struct server_clock server_clock_like_ours(const struct model *model)
{
    return (struct server_clock){model->wall_offset, model->wall_offset};
}

void server_clock_see_date(struct server_clock *clock, nanos date, nanos now)
{
    const nanos offset = date + SECOND / 2 - now;

    if (date > 0 && llabs(offset - clock->date_offset) > DATE_TOLERANCE)
        clock->offset = clock->date_offset = offset;
}

void server_clock_see_stamp(struct server_clock *clock, nanos stamp, struct period period)
{
    const nanos time = stamp - clock->offset;

    if (time > period.to + FUTURE_TOLERANCE || time < period.from - PAST_TOLERANCE)
        clock->offset = stamp - period.to;
}
