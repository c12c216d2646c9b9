/* What is known of a process that is looked at closely: the evidence that the rules judge. */
#pragma once

#include "model/system/machine.h"
#include "model/system/process.h"
#include "model/system/surroundings.h"
#include "model/system/trend.h"

enum inspection_reason {
    INSPECT_WATCHED = 1 << 0,
    INSPECT_SHOWN = 1 << 1,   /* the user has opened it, or is looking at its threads */
    INSPECT_WAITING = 1 << 2, /* nothing is watched, and it is pinned to a core that it waits for */
    INSPECT_RIVAL = 1 << 3,   /* it may be what another waits behind */
    INSPECT_STAGE = 1 << 4,   /* it is a node of a pipeline that is watched */
    INSPECT_FOUND = 1 << 5,   /* it is a node of one that is only shown */
};

enum {
    THREAD_NAME_SIZE = 64
};

enum rival_kind {
    RIVAL_PROCESS,
    RIVAL_CHILDREN, /* of that process, which ended too soon to be listed */
    RIVAL_OWN_THREAD,
};

/* One or more of a kind that run where a thread waits. The busiest gives the pid and the name. */
struct rival {
    enum rival_kind kind;
    int count, pid;
    char name[THREAD_NAME_SIZE];
    double percent, busiest_percent;
};

struct rivals {
    int core_count; /* that were surveyed; the percentages are of those together */
    struct rival largest;
    int count; /* this and the next are of all that were seen there */
    double percent;
};

/* The thread that waits most for a core, and what runs there instead. */
struct contention {
    nanos since;
    double sustained_percent;        /* smoothed over a second or two */
    double percent, running_percent; /* in the last frame */
    int tid, core;
    char thread[THREAD_NAME_SIZE];
    bool is_background; /* the process has put it below another of its threads */
    bool is_urgent;     /* its priority is real-time, or at least raised */
    bool has_rested;    /* it has been seen to sleep for part of a frame */
    bool is_real_time;
    double real_time_percent; /* if so, what all such threads take of its core; smoothed */
    int allowed_cores;        /* 0 if unknown */
    int eager_threads;        /* of its process, that want those cores for much of the time */
    struct rivals rivals;
};

/* Whether that share of its cores is enough to account for the wait. */
static inline bool contention_is_explained_by(const struct contention *contention, double percent)
{
    return percent >= fmax(contention->percent, contention->sustained_percent) / 2;
}

/* The thread that is blocked most. */
struct blockage {
    nanos since;
    double percent; /* over the last second or two */
    int tid;
    char thread[THREAD_NAME_SIZE], wchan[THREAD_NAME_SIZE];
    bool is_background;        /* the process does its main work on another thread */
    char file[2 * PLACE_SIZE]; /* that it waits for, with its disk; empty if unknown */
};

struct packet_loss {
    nanos since;
    double per_second; /* in the last frame */
    int port;          /* of the socket that dropped most */
};

struct inspection {
    unsigned reasons;
    nanos began;
    char *given_name; /* by whoever watches it */
    nanos fed_at;     /* when its input last moved, as a node; 0 if it never did */
    int feeder_pid;   /* who wrote that */
    struct process_detail detail;
    struct contention contention;
    struct blockage blockage;
    struct packet_loss loss;
    struct placement_change placement;
    struct trend memory;
    struct surroundings around;

    /* Whatever the source keeps from one look to the next. */
    void *notes;
    void (*free_notes)(void *notes);
};

/* Whether an inspected process is watched, or is a stage of a watched pipeline. */
static inline bool process_is_judged(const struct process *process)
{
    return process->inspection->reasons & (INSPECT_WATCHED | INSPECT_STAGE);
}

/* The process that was feeding it until about that time; 0 if none was. It must be inspected. */
static inline int process_feeder(const struct process *process, nanos time)
{
    const struct inspection *inspection = process->inspection;

    return inspection->fed_at && time - inspection->fed_at < 3 * SECOND ? inspection->feeder_pid
                                                                        : 0;
}

/*
 * A source renews all inspections at once: it clears their reasons, gives those that hold now, and
 * then settles, which ends the inspections that are left with none.
 */
void inspections_clear_reasons(struct model *model);
struct inspection *inspection_require(struct model *model, struct process *process,
                                      enum inspection_reason reason);
/*
 * Gives INSPECT_WATCHED and their names to the processes on the watchlist, and the first also to a
 * publisher that one of a manager's has started.
 */
void inspections_follow_watchlist(struct model *model);
/* Gives their reasons to the processes that are nodes. */
void inspections_follow_pipelines(struct model *model);
void inspections_settle(struct model *model);

void inspection_end(struct model *model, struct process *process);
void inspection_free(struct inspection *inspection);
