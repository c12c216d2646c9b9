/* A value over time, bounded in age and in number. */
#pragma once

#include "base/ring.h"
#include "model/distribution.h"

/* The longest window and the longest capture. */
#define SERIES_AGE_LIMIT (120 * SECOND)
/* The margin lets a capture of the full length, taken a moment late, be whole. */
#define SERIES_KEPT_FOR (SERIES_AGE_LIMIT + 2 * SECOND)

enum {
    SERIES_POLL_LIMIT = 8192 /* polls in that time at 50 Hz, with room to spare */
};

/* The times after `from`, up to and including `to`; monotonic. */
struct period {
    nanos from, to;
};

struct sample {
    nanos time;
    double value;
};

struct series {
    struct ring ring; /* of struct sample, oldest first */
};

#define SERIES_OF(most) ((struct series){RING_OF(struct sample, most)})

/* A time earlier than the newest sample's is raised to it. */
void series_add(struct series *series, nanos time, double value);
struct distribution series_distribution(const struct series *series, struct period period);
/* The last sample at or before `time`, or NULL. */
const struct sample *series_before(const struct series *series, nanos time);
void series_free(struct series *series);

static inline const struct sample *series_at(const struct series *series, size_t index)
{
    return ring_at(&series->ring, index);
}

static inline const struct sample *series_newest(const struct series *series)
{
    return ring_newest(&series->ring);
}

/* For any ring of items that begin with their time: pushes, after forgetting the too old. */
static inline void *timed_ring_push(struct ring *ring, nanos time)
{
    ring_forget(ring, time - SERIES_KEPT_FOR);
    return ring_push(ring);
}

/* The indices [first, end) of such a ring's items that lie in a period. */
struct index_range {
    size_t first, end;
};

static inline struct index_range timed_ring_range(const struct ring *ring, struct period period)
{
    return (struct index_range){ring_first_after(ring, period.from),
                                ring_first_after(ring, period.to)};
}
