/*
 * What is read of which process in a frame. One that has not run costs a read of its CPU-time
 * clock, which does not go through a file; its `stat` is read again only once in SWEEP_FRAMES.
 *
 * For a screen that shows a few rows of many, the others may lag. The files of a process that ran a
 * little wait for its turn, once in LAG_FRAMES, or in the order of CPU until it is shown. The clock
 * of one that was idle waits for its turn while the ledger shows that none is busy or has ended.
 */
#pragma once

#include "source/proc/ledger.h"
#include "source/proc/tasks.h"

enum {
    LAG_FRAMES = 5,
};

struct sweep {
    struct ledger ledger;
    size_t light_count;      /* of the processes that ran a little in the last frame */
    bool waited_until_shown; /* their files did */
    int last_pid;
    unsigned polls;
};

/* Brings all up to date for a frame. */
void sweep_frame(struct sweep *sweep, struct tasks *tasks, struct proc_context *context,
                 struct fork_mark mark);
/* The same for a poll, at which those that never ran take turns if they are many. */
void sweep_poll(struct sweep *sweep, struct tasks *tasks, struct proc_context *context,
                nanos poll_period);
