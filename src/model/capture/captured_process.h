/* What captures say about processes: each one that was watched, by pid and start time. */
#pragma once

#include "base/array.h"
#include "model/capture/family.h"
#include "model/series.h"

enum {
    TARGETS_PER_POLL_LIMIT = 64,
    CAPTURED_PROCESS_LIMIT = 256
};

/* A figure that is missing carries its reason. */
struct captured_sample {
    nanos time;
    double tick_percent, clock_percent; /* CPU, of one core, by ticks and by the CPU-time clock */
    double rss_mib;
    double pss_mib; /* only a recording has it */
    struct family_usage children;
};

struct captured_process {
    int pid;
    uint64_t start_ticks;
    char *requested_name;
    char *comm;
    struct ring samples;  /* of struct captured_sample */
    struct family family; /* only of a process that a manager lists */
};

/* One pass over the watched processes. */
struct target_round {
    nanos time;
    uint16_t requested, skipped_targets, skipped_instances, pid_reuses;
    uint16_t read_errors[MISSING_REASON_COUNT];
};

struct captured_processes {
    ARRAY(struct captured_process *) seen; /* in order of first sight */
    struct ring rounds;                    /* of struct target_round */
    ARRAY(struct activity *) departed;     /* the busiest of the processes that have ended */
    long ticks_per_second, page_bytes;     /* 0 without /proc */
};

struct model;

void captured_init(struct captured_processes *captured);
/* NULL if there is none. */
struct captured_process *captured_find(const struct captured_processes *captured, int pid,
                                       uint64_t start_ticks);
/* NULL beyond CAPTURED_PROCESS_LIMIT. */
struct captured_process *captured_add(struct captured_processes *captured, int pid,
                                      uint64_t start_ticks, const char *requested_name,
                                      const char *comm);
void captured_add_sample(struct captured_process *process, struct captured_sample sample);
void captured_add_round(struct captured_processes *captured, const struct target_round *round);
/* Drops those whose last sample is too old for any capture. */
void captured_forget(struct captured_processes *captured, nanos now);
/*
 * Fills `out`, freshly initialised, with the TARGETS_PER_POLL_LIMIT processes that used the most
 * CPU in the period: what a capture holds when nothing is watched.
 */
void captured_busiest(const struct model *model, struct period period,
                      struct captured_processes *out);
void captured_free(struct captured_processes *captured);
