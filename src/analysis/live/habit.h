/* Learns how large a pause or a queue gets in healthy running, without learning from faults. */
#pragma once

#include <math.h>

#include "model/topology/link.h"

/* One that raised an alarm is learned only when it comes again at about the same size. */
static inline void habit_learn(struct habit *habit, double size, bool raised_alarm)
{
    if (!raised_alarm || fabs(size - habit->odd) <= size / 5)
        habit->usual = fmax(habit->usual, size);
    else
        habit->odd = size;
}

/* What has not come again for a quarter of an hour counts for about a third. */
static inline void habit_fade(struct habit *habit, double seconds)
{
    habit->usual *= exp(-seconds / 900);
}
