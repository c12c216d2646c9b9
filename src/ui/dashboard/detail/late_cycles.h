/* How late cycles look: a colour and a shade for each way of spending time, and their table. */
#pragma once

#include "model/threads/late_cycle.h"
#include "ui/widget/grid.h"

struct delay_look {
    enum style style;
    uint32_t glyph;
    const char *words;   /* for that much of a delay */
    const char *towards; /* the same, to be followed by another thread's name; or NULL */
};

extern const struct delay_look delay_looks[DELAY_KIND_COUNT];
extern const struct grid_ops late_cycle_ops; /* its context is the name of the stage */

/* Whether that part of its delay is more than noise. */
bool late_cycle_has_part(const struct late_cycle_row *cycle, enum delay_kind kind);
