/* Saves captures on a worker of its own, so that nothing else that is stuck can hold one up. */
#pragma once

#include "base/worker.h"
#include "monitor/session/session.h"

#define TRACE_EXTENSION "trace.json.gz"

struct saver {
    const char *dir;
    struct worker *worker;
    struct ring notices; /* of struct notice */
};

/* Embed this first. A capture that is costly to take can be left to the worker with `take`. */
struct save_job {
    struct job job;
    struct saver *saver;
    struct capture *capture;
    struct capture *(*take)(struct save_job *job);
    char stem[96];
    char *path; /* once saved */
    struct error error;
};

void saver_init(struct saver *saver, const char *dir);
/* Waits for the saves in progress. */
void saver_free(struct saver *saver);

PRINTF_LIKE(3) void saver_notify(struct saver *saver, bool is_failure, const char *format, ...);
/* Tells how a save went. `path` is NULL if it failed. */
void saver_announce(struct saver *saver, const char *path, const struct error *error);
/* Says so, if too many saves are waiting for the disk to take another. */
bool saver_is_full(struct saver *saver);

/* Names the file for that wall time and sets the job's functions. The job must be on the heap. */
void save_job_init(struct save_job *job, struct saver *saver, nanos wall);
/* What the worker does, for a job that does more besides. */
void save_job_run(struct job *base);
void save_job_release(struct job *base);

/* pipetop-YYYYMMDD-HHMMSS */
void saver_name_stem(char *out, size_t size, nanos wall);
/* DIR/STEM.EXTENSION, numbered if that is taken. The caller frees it. */
char *saver_unused_path(const char *dir, const char *stem, const char *extension);
