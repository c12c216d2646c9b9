/*
 * One endpoint, from its replies to the model. A round is taken, digested and then published. Only
 * the digesting is slow, and once the exporter is shelved that touches nothing of the model.
 */
#pragma once

#include "source/prometheus/map/choice.h"
#include "source/prometheus/map/stages.h"
#include "source/prometheus/reply.h"
#include "source/prometheus/shelf.h"

/* Set those above the first gap, and the rest to zero. */
struct exporter {
    struct pipeline *pipeline;
    struct source_state *state;
    const struct atlas *atlas;
    const char *stage_label; /* NULL for the usual ones */
    size_t most_rows;        /* see shelf_rows */
    struct shelf *shelf; /* NULL while the series are in `pipeline`; it may be set at any time */

    /* The round. */
    ARRAY(struct reply) replies;
    nanos time;
    bool was_read;
    struct error error;
    struct reply_counts counts;
    struct stage_tally tally;
    struct frame *rows; /* of the shelf */
    size_t rows_cut;

    struct map_choice choice;
    size_t series_surveyed; /* how many there were when the map was chosen */
    bool is_surveyed, is_shelf_stale;
    unsigned changes_published;
    struct mapped_stages stages;
};

/* Takes over the body. */
void exporter_take(struct exporter *exporter, struct strbuf body, const char *content_type);
/* Uses up the replies. `time` is when they came; `samples_kept` is of each series. */
void exporter_digest(struct exporter *exporter, nanos time, nanos wall_offset, size_t samples_kept);
/* Sets the source's state too. On failure the pipeline is left without figures. */
bool exporter_publish(struct exporter *exporter);

/* Drops every figure, so that no rate spans a failure or a gap. */
void exporter_lapse(struct exporter *exporter);
/* Drops the replies that have been taken, too. */
void exporter_forget(struct exporter *exporter);
void exporter_free(struct exporter *exporter);
