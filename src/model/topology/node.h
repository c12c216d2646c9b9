/* What does the work: a stage, a daemon, a process or a thread. */
#pragma once

#include "base/map.h"
#include "model/threads/late_cycle.h"
#include "model/topology/histogram.h"
#include "model/topology/link.h"
#include "model/topology/tracker.h"

struct stage_row {
    const char *name;
    const char *source;
    const char *state; /* NULL, a finding's kind, "blocked" or "stale" */
    double cpu_user_percent, cpu_system_percent;
    double input_full, input_frames; /* its backlog on the input where that is longest */
    double drops_per_second;
    ARRAY(struct tracker_row) trackers;
    int pid, tid;
    double busy_percent, blocked_percent, starved_percent;
    double rate_hz, bytes_per_second;
    const char *input_state; /* the level of that input */
    const char *activity;
    const char *class_name, *cores;
    int threads;
    double cpu_user_mean_percent, cpu_system_mean_percent; /* over the window */
    bool is_lower_bound;                                   /* its rates are */
    double old_ms; /* the age of its source's figures, if they are overdue */
    ARRAY(struct late_cycle_row) late_cycles;
};

/* Percent of one core. All NaN when unknown. */
struct node_cpu {
    double user, system;
    double busiest_thread;
    double waiting; /* the most that one of its threads is runnable but not running */
};

#define NODE_CPU_UNKNOWN ((struct node_cpu){NAN, NAN, NAN, NAN})

struct cpu_sample {
    nanos time;
    float user, system;
};

/* How its time divides, from 0 to 1. All NaN when unknown. */
struct shares {
    double busy;             /* its own: running, waiting for a core, sleeping, in I/O */
    double blocked, starved; /* waiting for its output, and for its input */
    double working;          /* the part of `busy` in which it computes or waits for a disk */
};

#define SHARES_UNKNOWN ((struct shares){NAN, NAN, NAN, NAN})

/* What takes most of a node's busy time. */
struct occupation {
    char *text; /* follows "it": "computes", "waits for sda1"; NULL if unknown */
    double share;
    const char *advice; /* static text, for when it holds the others up */
    bool is_unsure;     /* it may be a wait for room at an output, as in poll */
};

/* What its source knows of a node by its kind. Each text is NULL if unknown. */
struct profile {
    char *class_name;
    char *cores;        /* that it is set to run on */
    char *outside;      /* why it would stand still, follows "so": "its peer is down or slow" */
    const char *advice; /* static text: what to try in that case */
    double workers;     /* the threads that it is set to start; NaN if that is unknown */
};

/* What its drops are. */
struct loss {
    const char *unit;   /* "frames", "packets" */
    const char *reason; /* a clause, if the fault is in no later node; or NULL */
    const char *advice;
    bool is_intended;
};

/* What a service reports of one of its stages. Each figure is NaN if unknown. */
struct load {
    const char *items; /* a plural; NULL, with the rest 0, for a node that is not reported on */
    double in_rate;    /* a second */
    double item_ms, queued_ms; /* an item's whole time there, and the part in the queue */
    double workers;            /* how many items it works on at once */
    double seconds;            /* that its rates are over */
    bool is_on_demand;         /* its rate may fall, or stop, with no fault */
    const char *doubt;         /* static text: why these guessed figures bear no verdict; or NULL */
};

enum {
    MOVES_KEPT = 5
};

/* How a node stands among its links. Kept by analysis/live/flow/backpressure.h. */
struct standing {
    const struct link *fullest_input, *emptiest_input; /* by its own backlog; NULL for none */
    double most_stock, least_stock;   /* that backlog, in items; the least is less what it holds */
    bool is_behind;                   /* on the fullest input */
    const struct link *output;        /* a full one if any is, or else the first */
    const struct link *opaque_output; /* one whose level is unknown */
    bool blocked;                     /* some output is full */
    bool starves_join; /* a later node waits for this one, and its other input has filled up */
    bool is_saturated; /* it works without a pause, and a later node waits for it */

    /* At any time since it became a suspect: */
    bool touched_full; /* its own input was full to the last item, or was filling */
    bool filled_input; /* it was full to the last item in two readings running */
    bool filled_join;  /* that of the join was, with items queued for this node too */

    unsigned suspect_readings, blocked_readings; /* in a row */
    nanos suspect_since;
    unsigned stuck_readings; /* in a row: work piles up for it, while it waits for another input */
    nanos stuck_since;
    nanos waited_at;          /* when some input last had nothing for it */
    unsigned fed_readings;    /* since then */
    nanos last_congested_at;  /* when it had last been a suspect, or blocked, for a few readings */
    uint64_t position;        /* changes whenever it takes or gives an item */
    nanos moved_at;           /* when it last did, or last had no means to */
    nanos moves[MOVES_KEPT];  /* the readings at which it had, the latest first; 0 for none */
    bool is_still_since_seen; /* it has had the means at every reading, and has not moved */
    nanos slowest_step; /* the longest that it has stood still, as a suspect, and then moved on */
    bool is_held_up;    /* it has been blocked for long enough to say so */
};

/* What its threads say of its progress. */
enum pulse {
    PULSE_UNKNOWN, /* they are not followed */
    PULSE_IDLE,    /* whatever its rate, it is no more than a heartbeat */
    PULSE_STEADY,  /* it works in turns, and a stall would be seen */
};

/* Static text; NULL if all can be seen. */
struct blindness {
    const char *reason, *remedy;
};

typedef ARRAY(struct link *) link_list;

struct node {
    char *name;       /* unique in its pipeline */
    int pid, tid;     /* of its process and, if it is one thread, that; 0 if unknown or elsewhere */
    ARRAY(int) tids;  /* its threads, if it is only a part of its process */
    bool is_process;  /* it is the whole of that process */
    unsigned listed;  /* see pipeline_unlist */
    bool retired;     /* the source still lists it, but it no longer runs */
    bool unwatched;   /* it was found, and is shown, but raises no finding */
    bool is_outsider; /* it is at the edge of what is watched, and may have much other work */
    struct blindness blindness; /* why its time or its links cannot be seen */
    link_list inputs, outputs;  /* see pipeline_index */

    struct map trackers;   /* of struct tracker */
    struct map histograms; /* of struct histogram */
    struct profile profile;
    struct node_cpu cpu;
    struct ring cpu_samples; /* of struct cpu_sample */
    struct shares shares;
    struct load load;
    struct occupation occupation;
    bool sets_pace;                   /* it has no input, and rests between items */
    double rate_hz, bytes_per_second; /* NaN if unknown */
    enum pulse pulse;

    struct counter drops;
    double drop_rate; /* a second; NaN if unknown */
    struct loss loss; /* static text */

    struct standing standing;
};

struct node *node_create(const char *name);
/* Makes every figure unknown. */
void node_clear(struct node *node);
void node_free(void *value);

/* Each finds what has that name, or adds it. */
struct tracker *node_tracker(struct node *node, const char *name);
struct histogram *node_histogram(struct node *node, const char *name);

bool node_has_thread(const struct node *node, int tid);

/* The output that only counts what a reported node finishes; NULL if it has none. */
const struct link *node_meter(const struct node *node);

/* Counts one thread into its node, unless its figures are unknown. */
void node_cpu_add(struct node_cpu *cpu, double user, double system);
