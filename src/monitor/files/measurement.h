/* What `compare`, `check` and --baseline are given: a capture, or a recording made into one. */
#pragma once

#include "analysis/capture/comparison.h"
#include "source/saved/capture_file.h"
#include "source/source.h"

struct measurement {
    const char *path;
    struct capture_file file;
    struct frame *frame; /* NULL for the reference collector's captures */
    struct figures figures;
    bool has_skipped; /* as the reading asked */
};

/*
 * Borrows the path, which may be a route's. Leaves nothing to free when it fails. A crash dump
 * gives only its last two minutes: see capture_omitted_seconds. `reading` may be NULL.
 */
bool measurement_load(struct measurement *measurement, const char *path,
                      const struct reading *reading, struct error *error);
/* Accepts one that is all zero. */
void measurement_free(struct measurement *measurement);

struct comparand measurement_comparand(const struct measurement *measurement);
