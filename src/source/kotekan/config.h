/* The reply to /config: every stage that runs, its class and cores, and the buffers' watchdogs. */
#pragma once

#include "source/kotekan/document.h"

/* Returns whether it has any stage. */
bool config_read(struct pipeline *pipeline, const cJSON *config);
