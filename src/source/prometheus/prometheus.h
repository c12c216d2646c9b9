/* Any endpoint that serves metrics, as Prometheus text or as JSON. */
#pragma once

#include "source/source.h"

extern const struct source_type prometheus_source;

/* The map by which its first endpoint is read, or a draft of one. NULL until that has answered. */
const char *prometheus_draft(const struct source *source);
