/* One stage's figures, from its tallies over the last few seconds. */
#pragma once

#include "base/ring.h"
#include "source/prometheus/map/tally.h"

struct stage_meter {
    const struct stage_kind *kind;
    double *values;       /* the last that each selector had */
    struct ring readings; /* each is its time, and how far each selector has risen in all */
    struct {
        double value;
        nanos time;
    } ratios[MAP_FIGURE_COUNT]; /* the last of each, which stands while no item ends */
};

/* Each is NaN if unknown. */
struct stage_figures {
    double in, out;           /* since the stage was first seen */
    double in_rate, out_rate; /* a second */
    double drop_rate, dropped;
    const struct formula *loss; /* the line of those; NULL if none has a value */
    double busy;                /* from 0 to 1 */
    double item_ms, queued_ms;
    double seconds; /* that the rates are over */
};

void stage_meter_init(struct stage_meter *meter, const struct stage_kind *kind);
struct stage_figures stage_meter_read(struct stage_meter *meter, const struct tallied *stage,
                                      nanos now);
void stage_meter_free(struct stage_meter *meter);
