/* A period that varies, so that samples cannot fall into step with what they sample. */
#pragma once

#include "base/clock.h"

/* From a half to one and a half times `period`. `state` may start at any value. */
static inline nanos jitter_next(uint32_t *state, nanos period)
{
    *state = *state * 1664525 + 1013904223;
    return period / 2 + period * (*state >> 22) / 1024;
}
