/* Processes joined by pipes and sockets: those that are watched, or else the busiest. */
#pragma once

#include "source/source.h"

/* Its nodes and links belong to the source that reads /proc, which must be opened first. */
extern const struct source_type pipes_source;
