/* A cycle that ended late, and where its time went. */
#pragma once

#include "base/array.h"
#include "base/clock.h"

enum delay_kind {
    DELAY_COMPUTING,
    DELAY_CORE,
    DELAY_LOCK,
    DELAY_STAGE,
    DELAY_IO,
    DELAY_SLEEP,
    DELAY_STOPPED,
    DELAY_KIND_COUNT,
};

extern const char *const delay_kind_names[]; /* NULL-terminated */

enum {
    STINT_LIMIT = 24 /* kept for one cycle: the longest */
};

/* Time that one thread spent in one way. */
struct stint {
    nanos start, length;
    enum delay_kind kind;
    int tid;
    int other; /* the thread that it waited for or behind; 0 if unknown */
    int core;  /* -1 if unknown */
};

/* How much is seen of a thread. Each level has what the one before it has. */
enum vantage {
    VANTAGE_SAMPLES,
    VANTAGE_SWITCHES,
    VANTAGE_WAKES,
};

struct late_cycle {
    nanos end;
    nanos start;  /* when it began, or should have */
    nanos period; /* by samples, only the usual time between two turns on a core */
    enum vantage vantage;
    bool is_miss; /* it is evidence of a fault, and not only slower than usual */

    nanos delay;
    nanos parts[DELAY_KIND_COUNT]; /* of the thread's own time; they add up to the delay */
    struct stint cause;            /* the most of it, once waits for other stages are followed */
    struct stint holder;           /* for a lock: what its holder did; tid 0 if unknown */
    struct stint stints[STINT_LIMIT];
    size_t stint_count;
};

struct stint_row {
    const char *thread;
    enum delay_kind kind;
    const char *other;
    double start_ms, length_ms; /* from the start of the cycle */
};

struct late_cycle_row {
    nanos time; /* wall */
    double delay_ms, period_ms;
    double part_ms[DELAY_KIND_COUNT];
    enum delay_kind cause;
    const char *culprit; /* the thread whose time that was */
    const char *text;
    bool estimate;
    ARRAY(struct stint_row) stints;
};
