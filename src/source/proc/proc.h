/* The machine and its processes, from /proc and /sys. */
#pragma once

#include "source/source.h"

extern const struct source_type proc_source;
