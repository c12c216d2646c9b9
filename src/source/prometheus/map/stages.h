/* The stages that a map finds, as the nodes and links of a pipeline. */
#pragma once

#include "model/topology/pipeline.h"
#include "source/prometheus/map/tally.h"

/* All zero is none. */
struct mapped_stages {
    struct map by_name; /* of struct mapped_stage */
};

/* Replaces what the last tally listed. A tally without a map lists nothing. */
void mapped_stages_publish(struct mapped_stages *stages, const struct stage_tally *tally,
                           struct pipeline *pipeline, nanos now);
/* For when the figures cannot be compared with those before. */
void mapped_stages_forget(struct mapped_stages *stages);

/* Appends the first name in a `flow` or `from` line that is no stage or kind; false if none is. */
bool mapped_stages_find_slip(const struct mapped_stages *stages, const struct metric_map *map,
                             struct strbuf *out);
