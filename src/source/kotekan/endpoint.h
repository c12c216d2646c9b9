/*
 * The only paths that are ever requested, and when. kotekan ends its pipeline on a plain GET, and
 * serves every request, its operators' too, from one thread.
 */
#pragma once

#include <stddef.h>

#include "base/clock.h"

/* Of several that are due together, the first goes first. */
enum endpoint {
    ENDPOINT_STATUS,
    ENDPOINT_BUFFERS,
    ENDPOINT_CONFIG,
    ENDPOINT_CURRENT,
    ENDPOINT_METRICS,
    ENDPOINT_TRACKERS,
    ENDPOINT_CPU,
    ENDPOINT_COUNT,
};

struct endpoint_spec {
    const char *path;
    nanos period; /* while it is cheap */
    nanos time_limit;
    double weight;  /* its claim on the server's time when there is too little for all */
    bool essential; /* without it nothing can be said of the pipeline */
};

extern const struct endpoint_spec endpoints[ENDPOINT_COUNT];

/* What each endpoint has cost the server, and so when it may be asked again. */
struct pacing {
    struct pace {
        nanos period;
        nanos asked;    /* LONG_AGO if it is wanted at once */
        nanos costs[3]; /* the latest first */
        nanos interval;
        size_t bytes; /* of the last reply */
        unsigned turns;
    } paces[ENDPOINT_COUNT];
    /* /status costs the server next to nothing, so the time that it takes is the link's. */
    nanos status_times[4]; /* the latest first; NEVER for none */
    nanos link_delay;
    size_t fleet; /* the number of nodes, if they are many; else 0 */
};

/* With many nodes the polls are slowed, for the sake of our own CPU. */
void pacing_init(struct pacing *pacing, nanos frame_period, size_t server_count);
/* Forgets the costs, and makes everything due. */
void pacing_reset(struct pacing *pacing);
/* `taken` is how long the reply took, on the link and in the server together. */
void pacing_record(struct pacing *pacing, enum endpoint endpoint, nanos asked, nanos taken,
                   size_t bytes);
nanos pacing_due(const struct pacing *pacing, enum endpoint endpoint);
/* How long to leave the link idle before a reading of /buffers that is overdue. */
nanos pacing_pause(const struct pacing *pacing);
