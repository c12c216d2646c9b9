/*
 * Processes that merely share a log's pipe with a watched one are joined to it, but their trouble
 * is none of its own.
 */
#pragma once

#include "model/topology/pipeline.h"

/*
 * Takes a pipeline in which only the named nodes are watched. Adds those that feed them or that
 * they feed, and then whoever can hold any of these up.
 */
void relevance_spread(struct pipeline *pipeline);
