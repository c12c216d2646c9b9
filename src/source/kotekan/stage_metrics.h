/* The reply to /metrics: each stage's own series, as its trackers, and its losses. */
#pragma once

#include "source/kotekan/losses.h"

enum {
    KOTEKAN_SERIES_LIMIT = 128 /* trackers of one stage; losses are counted past it too */
};

bool stage_metrics_read(struct pipeline *pipeline, struct losses *losses, const char *text,
                        size_t length, nanos now, struct error *error);
void stage_metrics_forget(struct pipeline *pipeline, struct losses *losses);
