/*
 * Who had each core of late. Only some switches are recorded, so this is a series of sightings. The
 * thread that gives a core back is often a brief one that ran after the real intruder.
 */
#pragma once

#include "base/ring.h"
#include "model/series.h"
#include "wire/perf/sched_record.h"

/* All zero is ready. */
struct core_history {
    ARRAY(struct ring) cores; /* of sightings */
};

/* Records must come in order of time. */
void core_history_note(struct core_history *history, const struct sched_record *record);
/* The thread that had the core for most of a period that has just ended; 0 if it was idle. */
int core_history_tenant(const struct core_history *history, int core, struct period period);
void core_history_free(struct core_history *history);
