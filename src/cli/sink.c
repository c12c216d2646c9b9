#include "cli/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/gzip.h"
#include "cli/signals.h"

/* A line torn by a power cut must not spoil the first one that follows it. */
static bool ends_mid_line(const char *path, off_t size)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    char last = '\n';

    if (fd < 0)
        return false;
    const bool torn = pread(fd, &last, 1, size - 1) == 1 && last != '\n';
    close(fd);
    return torn;
}

bool sink_reopen(struct sink *sink, struct error *error)
{
    struct stat status;

    if (!sink->path || sink->replaces)
        return true;

    const int fd = open(sink->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0)
        return failed_errno(error, "cannot write %s", sink->path);
    sink_close(sink);
    sink->fd = fd;
    sink->is_empty = fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0;
    sink->is_torn =
        !sink->is_empty && !gzip_is_named(sink->path) && ends_mid_line(sink->path, status.st_size);
    return true;
}

bool sink_open(struct sink *sink, const char *path, bool replaces, struct error *error)
{
    struct stat status;
    struct draft trial;

    /* Replacing a device, such as /dev/stdout, would do harm. */
    if (!path || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        replaces = false;
    *sink = (struct sink){path, replaces, path ? -1 : STDOUT_FILENO, .is_empty = true};
    if (!replaces)
        return sink_reopen(sink, error);
    if (!draft_open(&trial, path, error))
        return false;
    draft_discard(&trial);
    return true;
}

/* Takes back the part of a frame that a full disk let through. */
static void take_back(const struct sink *sink, size_t written)
{
    const off_t end = sink->path && written > 0 ? lseek(sink->fd, 0, SEEK_CUR) : -1;

    if (end >= (off_t)written && ftruncate(sink->fd, end - (off_t)written) != 0)
        return; /* readers tolerate the torn line */
}

static bool write_bytes(struct sink *sink, const struct strbuf *text, struct error *error)
{
    for (size_t done = 0; done < text->length && !sink->is_closed;) {
        struct pollfd room = {sink->fd, POLLOUT, 0};

        /* Asked to end, it still finishes the frame for a reader that keeps reading. */
        if (signals_want_exit() && poll(&room, 1, 500) == 0) {
            sink->is_closed = true;
            break;
        }
        const size_t left = text->length - done;
        const ssize_t written = write(sink->fd, text->data + done,
                                      signals_want_exit() && left > PIPE_BUF ? PIPE_BUF : left);

        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EPIPE) {
            sink->is_closed = true;
        } else if (errno == EAGAIN) {
            poll(&room, 1, 500);
        } else if (errno != EINTR) {
            error_set_errno(error, "cannot write %s",
                            sink->path ? sink->path : "to standard output");
            take_back(sink, done);
            return false;
        }
    }
    return true;
}

/* Each frame is a gzip member of its own, so that a log which is cut short stays readable. */
bool sink_write(struct sink *sink, const struct strbuf *text, struct error *error)
{
    if (sink->replaces)
        return file_save(sink->path, text, DRAFT_REPLACE, error);

    if (sink->is_torn && !file_write_all(sink->fd, "\n", 1))
        return failed_errno(error, "cannot write %s", sink->path);
    sink->is_torn = false;

    struct strbuf packed = gzip_is_named(sink->path) ? gzip_pack(text) : (struct strbuf){0};
    const bool written = write_bytes(sink, packed.data ? &packed : text, error);

    sink->is_empty &= !written;
    strbuf_free(&packed);
    return written;
}

void sink_sleep(struct sink *sink, struct waitset *set)
{
    waitset_add(set, sink->fd, 0); /* with no events asked for, only an error or a hangup wakes */
    signals_sleep(set);
    sink->is_closed |= waitset_events(set, sink->fd) & (POLLERR | POLLHUP);
}

bool sink_needs_header(const struct sink *sink)
{
    struct stat status;

    return sink->is_empty || (sink->path && fstat(sink->fd, &status) == 0 &&
                              S_ISREG(status.st_mode) && status.st_size == 0);
}

void sink_close(struct sink *sink)
{
    if (sink->path && sink->fd >= 0)
        close(sink->fd);
}
