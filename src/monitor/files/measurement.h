/* What `compare`, `check` and --baseline are given: a capture, or a recording made into one. */
#pragma once

#include "analysis/capture/comparison.h"
#include "source/saved/capture_file.h"

struct measurement {
    const char *path;
    struct capture_file file;
    struct frame *frame; /* NULL for the reference collector's captures */
    struct figures figures;
    const struct message_schema *schema;
    bool is_cut; /* it is a log, all of which matters, and too long to be counted whole */
};

/*
 * Borrows the path. Leaves nothing to free when it fails. A recording gives only its last two
 * minutes, which is all that a model keeps: see capture_omitted_seconds. The schema, by which a log
 * is read, may be NULL.
 */
bool measurement_load(struct measurement *measurement, const char *path,
                      const struct message_schema *schema, struct error *error);
/* Accepts one that is all zero. */
void measurement_free(struct measurement *measurement);

struct comparand measurement_comparand(const struct measurement *measurement);
