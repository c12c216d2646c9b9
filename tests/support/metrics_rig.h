/* An endpoint of metrics with no transport, on a manual clock. */
#pragma once

#include "kotekan_rig.h"
#include "source/prometheus/exporter.h"

struct metrics_rig {
    struct kotekan_rig base; /* for its model, clock and frames */
    struct atlas atlas;
    struct exporter exporter;
};

/* `map` is the text of the user's, or NULL. */
void metrics_rig_open(struct metrics_rig *rig, const char *map);
void metrics_rig_close(struct metrics_rig *rig);

/* A second passes, the reply is read, and a frame is made. Returns whether it could be read. */
bool metrics_rig_read(struct metrics_rig *rig, const char *content_type, const char *text,
                      size_t length);
/*
 * That many rounds. A value written N/s is N times the seconds since the rig opened, an apostrophe
 * stands for a quotation mark, and a form feed parts the replies of one round.
 */
const struct frame *metrics_rig_run(struct metrics_rig *rig, int rounds, const char *text);
