/* The threads of watched programs as stages, traced where the kernel allows it. */
#pragma once

#include "source/source.h"

/* It goes after the sources of processes and of pipes. The latter's sampler fills its logs too. */
extern const struct source_type threads_source;
