/*
 * Series that are too many for the loop. They have a model of their own, which a worker may use,
 * and reach the frames as rows that are made once for each scrape.
 */
#pragma once

#include "model/model.h"

struct shelf {
    struct model model;
    struct pipeline *pipeline;
};

struct shelf *shelf_create(const struct clock *clock, const struct source_state *source,
                           nanos window);
/* Accepts NULL. */
void shelf_free(struct shelf *shelf);

/*
 * Its stages and latencies as of `time`. Each list is cut to `most_rows`, of which the latencies
 * are the slowest, and `*cut` counts what is left out. The frame owns all that it points to.
 */
struct frame *shelf_rows(struct shelf *shelf, nanos time, nanos wall_offset, size_t most_rows,
                         size_t *cut);
/*
 * On the loop, while `mapped` has no shelved rows: puts the trackers of each of its stages before
 * those of the row of that name, so that frames can borrow them as one list.
 */
void shelf_join(const struct shelf *shelf, struct frame *rows, const struct pipeline *mapped);
