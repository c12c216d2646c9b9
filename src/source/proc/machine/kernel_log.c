#include "source/proc/machine/kernel_log.h"

#include <errno.h>
#include <unistd.h>

#include "wire/proc/proc_machine.h"
#include "wire/proc/proc_scan.h"

enum {
    WARNING_LEVEL = 4,
    RECORD_BYTES = 8192,
    RECORDS_PER_FRAME = 256
};

void kernel_log_open(struct kernel_log *log, struct proc_context *context)
{
    log->fd = context->model->redacted ? -1 : proc_open_file(&context->files, "/dev/kmsg");
    log->read_at = context->model->now;
    if (log->fd >= 0 && lseek(log->fd, 0, SEEK_END) < 0)
        kernel_log_close(log);
}

/* The log's clock drifts from the monotonic one, so a stamp counts only if it can be right. */
static nanos time_of(const struct kernel_log *log, const struct kmsg_line *record, nanos now)
{
    const nanos stamp = from_seconds((double)record->time / 1e6);

    return stamp >= log->read_at && stamp <= now ? stamp : now;
}

static void take_records(const struct kernel_log *log, const char *text, struct model *model)
{
    for (const char *line = text; line; line = scan_next_line(line)) {
        struct kmsg_line record;

        if (kmsg_line_parse(line, &record) && record.level <= WARNING_LEVEL)
            event_add(model, EVENT_LOG, time_of(log, &record, model->now), "kernel", "%.*s",
                      (int)record.length, record.text);
    }
}

void kernel_log_read(struct kernel_log *log, struct model *model)
{
    char text[RECORD_BYTES + 1];

    for (size_t i = 0; log->fd >= 0 && i < RECORDS_PER_FRAME; i++) {
        const ssize_t length = read(log->fd, text, RECORD_BYTES);

        if (length < 0 && errno == EPIPE)
            continue; /* the kernel overwrote what was next */
        if (length <= 0) {
            log->read_at = model->now;
            return;
        }
        text[length] = '\0';
        take_records(log, text, model);
    }
}

void kernel_log_close(struct kernel_log *log)
{
    if (log->fd >= 0)
        close(log->fd);
    log->fd = -1;
}
