#include "output/trace/trace_spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/worker.h"
#include "wire/stream_writer.h"

/* A sync can stall others who write to the same disk, so it is rare. */
#define SYNC_PERIOD (5 * SECOND)

struct trace_spool {
    char *path;
    struct worker *worker;
    atomic_size_t waiting_bytes;
    atomic_int failure; /* an errno */

    /* The worker's alone. */
    int fd;
    struct stream_writer *file;
    nanos synced;
};

struct parcel {
    struct job job;
    struct trace_spool *spool;
    struct strbuf text;
    enum write_extent extent;
};

struct trace_spool *trace_spool_open(const char *path, struct error *error)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd < 0) {
        error_set_errno(error, "cannot write %s", path);
        return NULL;
    }
    struct trace_spool *spool = xcalloc(1, sizeof *spool);
    spool->path = xstrdup(path);
    spool->worker = worker_create();
    spool->fd = fd;
    spool->file = stream_writer_create(fd, path);
    spool->synced = clock_now(&system_clock);
    return spool;
}

static bool sync_if_due(struct trace_spool *spool, enum write_extent extent)
{
    if (extent != WRITE_FINAL && clock_now(&system_clock) - spool->synced < SYNC_PERIOD)
        return true;

    const bool synced = fdatasync(spool->fd) == 0 || errno == EINVAL;
    spool->synced = clock_now(&system_clock);
    return synced;
}

/* Nothing is written after a failure, so the file is always a true beginning of the trace. */
static void write_parcel(struct job *job)
{
    struct parcel *parcel = (struct parcel *)job;
    struct trace_spool *spool = parcel->spool;

    if (!spool->failure &&
        !(stream_write(spool->file, parcel->text.data, parcel->text.length, parcel->extent) &&
          sync_if_due(spool, parcel->extent)))
        spool->failure = errno;
    spool->waiting_bytes -= parcel->text.capacity;
    strbuf_free(&parcel->text);
}

static void release_parcel(struct job *job)
{
    strbuf_free(&((struct parcel *)job)->text);
    free(job);
}

static void send_parcel(struct trace_spool *spool, struct strbuf *text, enum write_extent extent)
{
    struct parcel *parcel = xmalloc(sizeof *parcel);

    *parcel = (struct parcel){{write_parcel, NULL, release_parcel}, spool, *text, extent};
    spool->waiting_bytes += text->capacity;
    *text = (struct strbuf){0};
    worker_collect(spool->worker);
    worker_submit(spool->worker, &parcel->job);
}

void trace_spool_send(struct trace_spool *spool, struct strbuf *text)
{
    if (text->length > 0)
        send_parcel(spool, text, WRITE_ALL);
}

bool trace_spool_has_room(const struct trace_spool *spool)
{
    return spool->waiting_bytes < TRACE_SPOOL_LIMIT && !spool->failure;
}

bool trace_spool_check(const struct trace_spool *spool, struct error *error)
{
    const int failure = spool->failure;

    return !failure || failed(error, "cannot write %s: %s; what was written before can be read",
                              spool->path, strerror(failure));
}

bool trace_spool_close(struct trace_spool *spool, struct strbuf *text, struct error *error)
{
    send_parcel(spool, text, WRITE_FINAL);
    worker_drain(spool->worker);
    worker_destroy(spool->worker);
    stream_writer_destroy(spool->file);
    const bool is_empty = lseek(spool->fd, 0, SEEK_END) == 0;
    if (close(spool->fd) != 0 && !spool->failure)
        spool->failure = errno;

    const bool written = trace_spool_check(spool, error);
    if (!written && is_empty) {
        unlink(spool->path);
        error_set(error, "cannot write %s: %s", spool->path, strerror(spool->failure));
    }
    free(spool->path);
    free(spool);
    return written;
}
