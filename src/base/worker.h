/*
 * A thread for what can block. Jobs run in order and must not touch the model. The thread starts
 * with the first job; if it cannot be started, jobs run in the caller.
 */
#pragma once

#include <stdbool.h>

#include "base/waitset.h"

/* Embed this first in a struct that holds the job's input and result. */
struct job {
    void (*run)(struct job *job);     /* on the worker */
    void (*done)(struct job *job);    /* on the loop, from worker_collect; may be NULL */
    void (*release)(struct job *job); /* last, on either thread */
    struct job *next;
};

struct worker *worker_create(void);
void worker_submit(struct worker *worker, struct job *job);
/* Jobs submitted and not yet collected. */
size_t worker_backlog(const struct worker *worker);
/* Makes the loop wake when a job is finished. */
void worker_wait(const struct worker *worker, struct waitset *set);
void worker_collect(struct worker *worker);
/* Blocks until every job has been run and collected. */
void worker_drain(struct worker *worker);
/* Never blocks: jobs not yet collected are only released, a stuck one whenever it returns. */
void worker_destroy(struct worker *worker);
