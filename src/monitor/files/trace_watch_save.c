/* Saves a copy of a watched trace on a worker, so that its profiler is read meanwhile. */
#include "monitor/files/trace_watch.h"
#include "monitor/recorder/saver.h"
#include "output/trace/trace_export.h"

struct trace_save {
    struct job job;
    struct saver *saver;
    struct trace trace;
    char stem[64];
    char *path;
    bool succeeded;
    struct error error;
};

static void write_trace(struct job *job)
{
    struct trace_save *save = (struct trace_save *)job;

    save->path = saver_unused_path(save->saver->dir, save->stem, TRACE_EXTENSION);
    save->succeeded = trace_export(&save->trace, save->path, &save->error);
}

static void announce(struct job *job)
{
    const struct trace_save *save = (struct trace_save *)job;

    saver_announce(save->saver, save->succeeded ? save->path : NULL, &save->error);
}

static void release(struct job *job)
{
    struct trace_save *save = (struct trace_save *)job;

    trace_free(&save->trace);
    free(save->path);
    free(save);
}

bool trace_watch_save(struct trace_watch *watch, nanos wall)
{
    if (worker_backlog(watch->saver.worker) > 0)
        return false;

    struct trace_save *save = xmalloc(sizeof *save);
    *save = (struct trace_save){{write_trace, announce, release}, &watch->saver};
    trace_copy(&save->trace, &watch->trace);
    saver_name_stem(save->stem, sizeof save->stem, wall);
    worker_submit(watch->saver.worker, &save->job);
    return true;
}
