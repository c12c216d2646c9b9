/* Captured processes from a recording's process lists, so that its captures have their figures. */
#pragma once

#include "base/clock.h"

struct model;

/* After the list of `time`: samples the watched processes, or the busiest if none is watched. */
void captured_sample_recorded(struct model *model, nanos time);
