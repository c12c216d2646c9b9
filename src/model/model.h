/*
 * Everything that is known about the system being watched, with up to two minutes of samples.
 * Sources fill it, the analysis judges it, and model/snapshot.h makes a frame. One thread owns it.
 */
#pragma once

#include "model/capture/captured_process.h"
#include "model/frame.h"
#include "model/system/death.h"
#include "model/system/watchlist.h"
#include "model/threads/thread_logs.h"

/* What the user is looking at, which sources keep fresher or read more deeply. */
struct attention {
    ARRAY(int) visible_pids;
    bool is_partial;  /* only those rows are seen, so the others may lag by a few frames */
    bool is_recorded; /* but all rows go into a file */
    size_t busiest;   /* that many of the busiest will be among the next frame's; SIZE_MAX if any */
    int opened_pid;   /* 0 for none */
    bool threads;     /* the threads of the visible processes are shown */
    bool all_groups;  /* the cgroups of the whole machine are shown */
    bool every_thread;                          /* those of all processes are wanted */
    bool disk_rates;                            /* so is what each process reads and writes */
    ARRAY(struct message_listener *) listeners; /* for the whole messages of a bus */
};

static inline bool attention_allows_lag(const struct attention *attention)
{
    return attention->is_partial && !attention->is_recorded;
}

/* The rate that the user expects of a service or a node. */
struct expectation {
    const char *name;
    double hz;
};

struct poll_record {
    nanos time;
    uint32_t missed; /* slots skipped just before it */
    nanos delay;     /* how long after its slot it ran */
};

struct model {
    nanos now;         /* monotonic; read once for each poll or wake-up */
    nanos wall_offset; /* the wall clock, less the monotonic one */
    nanos boot_offset; /* the time spent suspended */
    nanos started;
    nanos last_frame;
    nanos last_gap; /* when pipetop last woke from a suspend or a stop; no rate spans it */
    nanos window;
    bool redacted; /* command lines and log lines are left out */
    char host[65];
    const struct origin_row *origin; /* a recording's source owns it; otherwise NULL */
    const struct expectation *expectations;
    size_t expectation_count;
    const struct message_schema *schema; /* for a bus to read its messages by; or NULL */
    struct attention attention;

    struct ring polls; /* of struct poll_record */
    uint64_t missed_polls;

    ARRAY(struct source_state *) sources;
    struct machine machine;
    struct map processes; /* of struct process, by pid */
    bool processes_lag;   /* some were not wholly read for the last frame */
    struct watchlist watchlist;
    struct groups groups;
    struct ring deaths; /* of struct death */
    struct thread_logs threads;
    struct captured_processes captured;
    ARRAY(struct pipeline *) pipelines;
    ARRAY(struct bus *) buses; /* each has one of the pipelines */
    struct findings findings;
    struct ring events; /* of struct event */
};

void model_init(struct model *model, const struct clock *clock, nanos window);
void model_free(struct model *model);

/* Reads the clock into `now` and the offsets. */
void model_set_time(struct model *model, const struct clock *clock);
void model_record_poll(struct model *model, uint32_t missed, nanos delay);
/* The longest that a poll in the period ran after its slot; NaN if there was none. */
double model_worst_delay_ms(const struct model *model, struct period period);

/* The user's last expectation for that name, or else `fallback`. */
static inline double model_expected_hz(const struct model *model, const char *name, double fallback)
{
    for (size_t i = model->expectation_count; i-- > 0;)
        if (strcmp(model->expectations[i].name, name) == 0)
            return model->expectations[i].hz;
    return fallback;
}

static inline nanos model_wall_time(const struct model *model, nanos monotonic)
{
    return monotonic + model->wall_offset;
}

static inline struct period model_window(const struct model *model)
{
    return (struct period){model->now - model->window, model->now};
}
