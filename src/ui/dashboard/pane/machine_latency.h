/* The durations that any machine has: waits for a core, and requests to a disk. */
#pragma once

#include "ui/dashboard/player.h"

enum rank {
    RANK_BLANK, /* no samples, or only zeros */
    RANK_MACHINE,
    RANK_REPEAT, /* another pane has the same figures */
    RANK_WATCHED,
    RANK_SOURCE,
    RANK_TROUBLE,
};

struct latency_line {
    struct latency_row row;
    enum rank rank;
    struct trail trail; /* its first step is what Enter opens */
    int importance;     /* within its rank */
};

typedef ARRAY(struct latency_line) latency_lines;

/* They are made from the window's frames. */
void machine_latency_add(struct player *player, latency_lines *lines, struct arena *names);
