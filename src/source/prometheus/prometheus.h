/* Any endpoint that serves Prometheus text. */
#pragma once

#include "source/source.h"

source_opener prometheus_open;
