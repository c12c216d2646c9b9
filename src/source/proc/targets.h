/* Samples the watched processes into the model, as the capture format defines them. */
#pragma once

#include "source/proc/context.h"

/* The last reading of a process in the round before. */
struct target_baseline {
    int pid;
    uint64_t start_ticks;
    nanos round_time;
    struct process_reading reading;
};

struct targets {
    ARRAY(struct target_baseline) baselines;
    kinship_list kin;
    unsigned kin_frame; /* the frame whose list of processes that was made from */
};

/*
 * Adds a round. With `reuse`, the list of processes is up to date and no file is read again.
 * Returns how many processes are watched.
 */
size_t targets_sample(struct targets *targets, struct proc_context *context, bool reuse);
void targets_free(struct targets *targets);
