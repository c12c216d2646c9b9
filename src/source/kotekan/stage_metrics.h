/* The reply to /metrics: the only place that tells of data lost, and of some stages' timing. */
#pragma once

#include "base/error.h"
#include "model/topology/pipeline.h"

bool stage_metrics_read(struct pipeline *pipeline, const char *text, size_t length, nanos now,
                        struct error *error);
