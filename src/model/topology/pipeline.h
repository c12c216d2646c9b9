/* Stages with their trackers, and the buffers between them: one pipeline for each endpoint. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/map.h"
#include "model/topology/histogram.h"
#include "model/topology/tracker.h"

struct stage_row {
    const char *name;
    const char *source;
    const char *state; /* NULL, or a word: bottleneck, hung, starved, dropping, blocked, stale */
    double cpu_user_percent, cpu_system_percent;
    double input_full, input_frames; /* its backlog on the input where that is longest */
    double drops_per_second;
    ARRAY(struct tracker_row) trackers;
};

struct buffer_row {
    const char *name;
    const char *source;
    const char *type;
    double full_frames, frames;
    double age_ms; /* since a frame last arrived */
    bool snapshot; /* taken once, at the end of a recording */
    ARRAY(const char *) producers;
    ARRAY(const char *) consumers;
};

/* Where a stage meets a buffer. */
struct port {
    struct stage *stage;
    int backlog; /* for a consumer, the full frames it has not released; -1 if unknown */
    /* Slots, which say only that it has moved, and by how much modulo the buffer's size. */
    int acquired, released;
};

typedef ARRAY(struct port) port_list;

/* What one reading of a buffer adds to the one before it. */
struct arrival {
    nanos time, span;
    uint32_t frames; /* at least; whole laps of the buffer go unseen */
};

struct buffer {
    char *name, *type;
    int frames, full; /* -1 if unknown, as for a ring */
    nanos arrival;    /* of the last frame, on any clock: only its changes count */
    nanos arrived;    /* the same on the model's; LONG_AGO for never */
    port_list producers, consumers;
    unsigned listed;

    /* Kept by flow_assess. */
    nanos read_at; /* LONG_AGO before the first reading */
    nanos moved_at;
    nanos seen_arrival;
    int seen_slot;
    struct ring arrivals; /* of struct arrival; only while some stage has an expected rate */
};

/* How a stage stands among its buffers. Kept by flow_assess, and dated by a dump's player. */
struct flow {
    const struct buffer *input, *lean_input; /* where its backlog is highest and lowest, or NULL */
    int backlog, lean_backlog;
    const struct buffer *output; /* a full one if there is any, or else the first */
    const struct buffer *ring;   /* an output whose fill is unknown */
    bool blocked;                /* some output is full */
    bool starves_join; /* a later stage waits for this one, and its other input has filled up */

    /* At any time since it became a suspect: */
    bool filled_input; /* its own was full to the last frame in two readings running */
    bool filled_join;  /* that of the join was, with frames queued for this stage too */

    unsigned suspect_readings, blocked_readings; /* in a row */
    nanos suspect_since;
    nanos waited_at;   /* when some input last had nothing for it */
    nanos strained_at; /* when it had last been a suspect, or blocked, for a few readings */
    uint64_t position; /* changes whenever it takes or gives a frame */
    nanos moved_at;
    nanos slowest_step; /* the longest that it has stood still, as a suspect, and then moved on */
};

/* Percent of one core. All NaN when unknown. */
struct stage_cpu {
    double user, system;
    double busiest_thread;
    double waiting; /* that thread's time runnable but not running */
};

#define STAGE_CPU_UNKNOWN ((struct stage_cpu){NAN, NAN, NAN, NAN})

struct stage {
    char *name;
    struct map trackers;   /* of struct tracker */
    struct map histograms; /* of struct histogram */
    unsigned listed;
    bool retired; /* the source still lists it, but it no longer runs */
    struct stage_cpu cpu;
    struct flow flow;

    struct counter drops;
    double drops_read;     /* for the source, while it sums a new total */
    double drop_rate;      /* a second; NaN if unknown */
    const char *drop_unit; /* static text: "frames" or "packets" */
};

struct pipeline {
    const struct source_state *source;
    struct map stages;  /* of struct stage */
    struct map buffers; /* of struct buffer */
    int pid;            /* of its process, if that is on this machine; else 0 */
    bool stale;         /* its source has stopped, and only the names are left */
    bool snapshot;      /* the buffers were read once, and will not be again */
    nanos assessed_at;
};

struct model;
struct frame;

/* The model owns it. */
struct pipeline *pipeline_add(struct model *model, const struct source_state *source);

/* Each finds what has that name, or adds it. */
struct stage *pipeline_stage(struct pipeline *pipeline, const char *name);
struct buffer *pipeline_buffer(struct pipeline *pipeline, const char *name);
struct tracker *stage_tracker(struct stage *stage, const char *name);
struct histogram *stage_histogram(struct stage *stage, const char *name);

/*
 * A source may learn of things from several listings, and gives each a bit in `listed`. It takes
 * the bit off everything, sets it on what the listing names now, and prunes what none names.
 * A stage at a buffer's port must be listed for as long as the buffer is.
 */
void pipeline_unlist(struct pipeline *pipeline, unsigned listings);
void pipeline_prune(struct pipeline *pipeline);

/* Makes every figure unknown. The source clears `stale` when it has new ones. */
void pipeline_go_stale(struct pipeline *pipeline);

/* Adds stages, buffers, and latency rows over `window`. Needs the frame's findings. */
void pipelines_snapshot(const struct model *model, struct period window, struct frame *frame);
void pipelines_free(struct model *model);
