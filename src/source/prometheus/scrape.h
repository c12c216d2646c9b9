/* Every series of one round of replies, as a tracker or a histogram under its own name. */
#pragma once

#include "model/topology/pipeline.h"
#include "wire/prometheus_text.h"

/* See pipeline_unlist. */
enum {
    LISTED_BY_NAME = 1,
    LISTED_BY_MAP = 2,
};

/* The labels that name a stage unless the user names one; NULL-terminated. */
extern const char *const scrape_stage_labels[];

/* Set those above the gap, and the rest to zero. */
struct scrape {
    struct pipeline *pipeline;
    nanos time, wall_offset;
    const char *stage_label; /* NULL for the usual ones */
    size_t samples_kept;     /* of each series */

    struct strbuf name; /* the caller frees it */
    struct node *stage; /* of the sample before, which is usually that of the next */
};

/* What is added between these two replaces what the last scrape listed. */
void scrape_begin(struct scrape *scrape);
void scrape_add(struct scrape *scrape, const struct metrics_sample *sample);
void scrape_end(struct scrape *scrape);
