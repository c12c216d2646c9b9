/* Any endpoint that serves Prometheus text. */
#pragma once

#include "source/source.h"

extern const struct source_type prometheus_source;
