/* From a folder to the trace that is meant. */
#include <dirent.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "source/trace/detect.h"
#include "wire/stream.h"

#define RUN_TIMELINE "perf.log.json"
#define RUN_METRICS "metrics.json"
#define DEFAULT_FOLDER "logs"

enum {
    DEPTH_LIMIT = 8
};

struct newest {
    char *path;
    nanos modified;
};

static char *join(const char *folder, const char *name)
{
    return xformat("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

/* Takes `path`. Runs are named by their date, which settles a tie. */
static void consider(struct newest *newest, char *path, const struct stat *status)
{
    const nanos modified = from_seconds((double)status->st_mtim.tv_sec) + status->st_mtim.tv_nsec;

    if (newest->path && (modified < newest->modified ||
                         (modified == newest->modified && strcmp(path, newest->path) < 0))) {
        free(path);
        return;
    }
    free(newest->path);
    *newest = (struct newest){path, modified};
}

/* NULL if the folder is no run. An empty file is taken only for want of the other. */
static char *run_file(const char *folder, bool for_paths, struct stat *status)
{
    const char *names[] = {for_paths ? RUN_METRICS : RUN_TIMELINE,
                           for_paths ? RUN_TIMELINE : RUN_METRICS};

    for (off_t least_size = 1; least_size >= 0; least_size--) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            char *path = join(folder, names[i]);

            if (stat(path, status) == 0 && S_ISREG(status->st_mode) &&
                status->st_size >= least_size)
                return path;
            free(path);
        }
    }
    return NULL;
}

bool trace_is_run_folder(const char *path)
{
    struct stat status;
    char *file = run_file(path, false, &status);
    const bool found = file;

    free(file);
    return found;
}

static void find_runs(const char *folder, bool for_paths, int depth, struct newest *newest)
{
    struct stat status;
    char *file = run_file(folder, for_paths, &status);

    if (file)
        consider(newest, file, &status);

    DIR *listing = file || depth == DEPTH_LIMIT ? NULL : opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *path = join(folder, entry->d_name);

        /* Links are not followed, since they can form circles. */
        if (entry->d_name[0] != '.' && lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            find_runs(path, for_paths, depth + 1, newest);
        free(path);
    }
    if (listing)
        closedir(listing);
}

static bool is_trace(const char *path)
{
    uint8_t head[TRACE_HEAD_BYTES];
    struct error ignored;
    struct stream *stream = stream_open(path, &ignored);
    const ssize_t length = stream ? stream_read_full(stream, head, sizeof head, &ignored) : -1;

    stream_close(stream);
    return length > 0 && trace_recognise(head, (size_t)length);
}

static void find_traces(const char *folder, struct newest *newest)
{
    DIR *listing = opendir(folder);

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *path = join(folder, entry->d_name);
        struct stat status;

        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_trace(path))
            consider(newest, path, &status);
        else
            free(path);
    }
    if (listing)
        closedir(listing);
}

static char *newest_in(const char *folder, bool for_paths)
{
    struct newest newest = {0};

    find_runs(folder, for_paths, 0, &newest);
    if (!newest.path)
        find_traces(folder, &newest);
    return newest.path;
}

char *trace_locate(const char *operand, bool for_paths, struct error *error)
{
    struct stat status;

    if (operand &&
        (text_equal(operand, "-") || stat(operand, &status) != 0 || !S_ISDIR(status.st_mode)))
        return xstrdup(operand);

    char *path = newest_in(operand ? operand : DEFAULT_FOLDER, for_paths);
    if (!path && !operand)
        path = run_file(".", for_paths, &status);
    if (!path && operand)
        error_set(error,
                  "cannot read %s: no trace is in it, and no run (" RUN_TIMELINE " or " RUN_METRICS
                  ") below it",
                  operand);
    else if (!path)
        error_set(error, "no trace to read: none was named, and no run is under ./" DEFAULT_FOLDER);
    return path;
}
