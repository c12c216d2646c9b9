/* What captures say about processes: each one that was watched, by pid and start time. */
#pragma once

#include "base/array.h"
#include "model/series.h"

enum {
    TARGETS_PER_POLL_LIMIT = 64,
    INSTANCE_LIMIT = 256
};

/* A figure that is missing carries its reason. */
struct instance_sample {
    nanos time;
    double tick_percent, clock_percent; /* CPU, of one core, by ticks and by the CPU-time clock */
    double rss_mib;
};

struct instance {
    int pid;
    uint64_t start_ticks;
    char *requested_name;
    char *comm;
    struct ring samples; /* of struct instance_sample */
};

/* One pass over the watched processes. */
struct target_round {
    nanos time;
    uint16_t requested, skipped_targets, skipped_instances, pid_reuses;
    uint16_t read_errors[MISSING_REASON_COUNT];
};

struct instances {
    ARRAY(struct instance *) seen;     /* in order of first sight */
    struct ring rounds;                /* of struct target_round */
    ARRAY(struct activity *) departed; /* the busiest of the processes that have ended */
    long ticks_per_second, page_bytes; /* 0 without /proc */
};

struct model;

void instances_init(struct instances *instances);
/* NULL if there is none. */
struct instance *instance_find(const struct instances *instances, int pid, uint64_t start_ticks);
/* NULL beyond INSTANCE_LIMIT. */
struct instance *instance_add(struct instances *instances, int pid, uint64_t start_ticks,
                              const char *requested_name, const char *comm);
void instance_add_sample(struct instance *instance, struct instance_sample sample);
void instances_add_round(struct instances *instances, const struct target_round *round);
/* Drops those whose last sample is too old for any capture. */
void instances_forget(struct instances *instances, nanos now);
/*
 * Fills `out`, freshly initialised, with the TARGETS_PER_POLL_LIMIT processes that used the most
 * CPU in the period: what a capture holds when nothing is watched.
 */
void instances_of_busiest(const struct model *model, struct period period, struct instances *out);
void instances_free(struct instances *instances);
