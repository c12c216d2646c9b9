/* Stages with their trackers, and the buffers between them: one pipeline for each endpoint. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/map.h"
#include "model/series.h"

struct tracker_row {
    const char *name;
    const char *unit;
    double current, avg, std, min, max; /* in that unit */
    double p50, p95, p99;
    nanos sampled_at; /* wall time of `current`; 0 if unknown */
};

struct stage_row {
    const char *name;
    const char *source;
    const char *state; /* NULL, or a word: bottleneck, hung, starved, dropping, blocked, stale */
    double cpu_user_percent, cpu_system_percent;
    double input_full, input_frames; /* its backlog on the input where that is longest */
    ARRAY(struct tracker_row) trackers;
};

struct buffer_row {
    const char *name;
    const char *source;
    const char *type;
    double full_frames, frames;
    double age_ms; /* since a frame last arrived */
    ARRAY(const char *) producers;
    ARRAY(const char *) consumers;
};

struct tracker {
    char *name, *unit;
    struct series samples; /* on the model's clock */
};

struct stage {
    char *name;
    struct map trackers; /* of struct tracker */
};

struct pipeline {
    const struct source_state *source;
    struct map stages; /* of struct stage */
};

struct model;
struct frame;

/* Adds stages, buffers, and latency rows over `window`. Needs the frame's findings. */
void pipelines_snapshot(const struct model *model, struct period window, struct frame *frame);
void pipelines_free(struct model *model);
