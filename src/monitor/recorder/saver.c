#include "monitor/recorder/saver.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

enum {
    NOTICE_LIMIT = 64,
    BACKLOG_LIMIT = 8,
    NAME_ATTEMPTS = 1000
};

void saver_init(struct saver *saver, const char *dir)
{
    *saver = (struct saver){dir, worker_create(), RING_OF(struct notice, NOTICE_LIMIT)};
}

void saver_free(struct saver *saver)
{
    worker_drain(saver->worker);
    worker_destroy(saver->worker);
    ring_free(&saver->notices);
}

void saver_notify(struct saver *saver, bool is_failure, const char *format, ...)
{
    struct notice *notice = ring_push(&saver->notices);
    va_list args;

    notice->is_failure = is_failure;
    va_start(args, format);
    vsnprintf(notice->text, sizeof notice->text, format, args);
    va_end(args);
}

void saver_announce(struct saver *saver, const char *path, const struct error *error)
{
    if (path)
        saver_notify(saver, false, "saved %s", path);
    else
        saver_notify(saver, true, "%s", error->text);
}

bool saver_is_full(struct saver *saver)
{
    if (worker_backlog(saver->worker) < BACKLOG_LIMIT)
        return false;
    saver_notify(saver, true, "cannot save: %d saves are still waiting for %s", BACKLOG_LIMIT,
                 saver->dir);
    return true;
}

void saver_name_stem(char *out, size_t size, nanos wall)
{
    char stamp[TIME_TEXT_SIZE];

    snprintf(out, size, "pipetop-%s", time_format_stamp(stamp, wall));
}

char *saver_unused_path(const char *dir, const char *stem, const char *extension)
{
    const char *slash = text_ends_with(dir, "/") ? "" : "/";

    for (int attempt = 1;; attempt++) {
        char *path = attempt == 1 ? xformat("%s%s%s.%s", dir, slash, stem, extension)
                                  : xformat("%s%s%s-%d.%s", dir, slash, stem, attempt, extension);
        struct stat status;

        if (attempt == NAME_ATTEMPTS || lstat(path, &status) != 0)
            return path;
        free(path);
    }
}

void save_job_run(struct job *base)
{
    struct save_job *job = (struct save_job *)base;
    struct strbuf content = {0};

    if (job->take)
        job->capture = job->take(job);
    capture_render(job->capture, &content);
    /* Another program can take the name between the look and the save. */
    for (int attempt = 0, code = EEXIST; attempt < 3 && code == EEXIST && !job->path; attempt++) {
        char *path = saver_unused_path(job->saver->dir, job->stem, "json");

        if (file_prepare_new(path, &job->error) &&
            file_save(path, &content, DRAFT_NEW, &job->error)) {
            job->path = path;
        } else {
            code = errno;
            free(path);
        }
    }
    strbuf_free(&content);
}

static void announce(struct job *base)
{
    const struct save_job *job = (const struct save_job *)base;

    saver_announce(job->saver, job->path, &job->error);
}

void save_job_release(struct job *base)
{
    struct save_job *job = (struct save_job *)base;

    capture_free(job->capture);
    free(job->path);
    free(job);
}

void save_job_init(struct save_job *job, struct saver *saver, nanos wall)
{
    *job = (struct save_job){.job = {save_job_run, announce, save_job_release}, .saver = saver};
    saver_name_stem(job->stem, sizeof job->stem, wall);
}
