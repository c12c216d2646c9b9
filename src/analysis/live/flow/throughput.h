/* How many frames a second pass through a node, which no source says outright. */
#pragma once

#include "model/topology/pipeline.h"

#define THROUGHPUT_SHORTEST_SPAN (3 * SECOND)

/*
 * Over the last few seconds, or the last ten frames at `expected_hz`. NaN when the evidence could
 * as well be that of a node that keeps up.
 */
double throughput_of(const struct pipeline *pipeline, const struct node *node, double expected_hz);

/* What a node's trackers remember of its pace, up to the last arrival in one of its outputs. */
struct past_pace {
    double hz;  /* NaN if they remember none */
    nanos stop; /* a silence that is far longer than its pauses; NEVER if unknown */
};

struct past_pace throughput_before(const struct node *node, const struct link *output);
