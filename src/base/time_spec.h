/* A moment as people type it: seconds or M:SS from the start, or a time of day with seconds. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* All zero is no moment. */
struct time_spec {
    bool is_given;
    bool is_time_of_day; /* local; the seconds then count from midnight */
    double seconds;
};

bool time_spec_parse(struct time_spec *spec, const char *text, struct error *error);
/*
 * Its offset in a run that began at that wall time and lasts `length`, which is NEVER if unknown.
 * A time of day is the first such; H:MM:SS is taken as an offset if only that falls within the run.
 */
nanos time_spec_offset(struct time_spec spec, nanos began, nanos length);
