/* One reply in Prometheus's text format, as stages, trackers and histograms. */
#pragma once

#include "base/error.h"
#include "model/topology/pipeline.h"

struct scrape {
    const char *text; /* followed by a NUL */
    size_t length;
    const char *content_type;
    nanos time, wall_offset;
    const char *stage_label; /* NULL for the usual ones */
    size_t samples_kept;     /* of each series */
};

struct scrape_counts {
    size_t series;
    size_t skipped, first_skipped; /* lines that could not be read, and the first one's number */
};

/* Replaces what the last scrape listed. On failure the pipeline is left without figures. */
bool scrape_read(struct pipeline *pipeline, const struct scrape *scrape,
                 struct scrape_counts *counts, struct error *error);
