#include "source/proc/limits/descriptors.h"

#include <errno.h>

#include "wire/proc/proc_scan.h"

#define LIMIT_GOOD_FOR (5 * SECOND)
#define LISTING_GOOD_FOR (5 * SECOND)
/* With this share in use, a listing is worth its cost in each frame. */
#define NOTABLE_SHARE 0.1

enum {
    LISTED_OFTEN_UP_TO = 4096
};

/* From Linux 6.2 the folder's size is the count, and anyone may ask for that. NaN if unknown. */
static double count_by_size(struct proc_context *context, int pid)
{
    struct stat status;

    return context->native && proc_stat_file(&context->files, &status, "/proc/%d/fd", pid) &&
                   status.st_size > 0
               ? (double)status.st_size
               : NAN;
}

static double count_by_listing(struct proc_context *context, const struct process *process)
{
    id_list fds = {0};
    const bool listed = proc_list(&context->files, &fds, "", "/proc/%d/fd", process->row.pid);
    const double count = listed ? (double)fds.count : NAN;

    if (!listed && (errno == EACCES || errno == EPERM))
        process->inspection->around.blind_spots |= BLIND_DESCRIPTORS;
    array_free(&fds);
    return count;
}

static bool is_listing_due(const struct allowance *allowance, const struct task_notes *notes,
                           nanos now)
{
    return now - notes->listed_at >= LISTING_GOOD_FOR ||
           (allowance_share(allowance) >= NOTABLE_SHARE && allowance->used <= LISTED_OFTEN_UP_TO);
}

void descriptors_measure(struct proc_context *context, const struct task *task)
{
    const struct process *process = &task->process;
    struct allowance *allowance = &process->inspection->around.descriptors;
    struct task_notes *notes = task_notes(process);
    const nanos now = context->model->now;
    const bool may_have_changed = notes->has_unread_use || !allowance->time;
    double count = may_have_changed ? count_by_size(context, process->row.pid) : allowance->used;

    if (isnan(count) && !is_listing_due(allowance, notes, now))
        return;
    if (isnan(count)) {
        count = count_by_listing(context, process);
        notes->listed_at = now;
    }
    /* The process may have raised its limit since, so it is not called full by an old one. */
    if ((may_have_changed && now - notes->limit_read_at >= LIMIT_GOOD_FOR) ||
        count >= notes->descriptor_limit - 1) {
        notes->descriptor_limit = scan_value(
            proc_read(&context->files, "/proc/%d/limits", process->row.pid), "Max open files");
        notes->limit_read_at = now;
    }
    /* With one left, a pipe or a pair of sockets is already refused. */
    allowance_report(allowance, now, count, notes->descriptor_limit,
                     count >= notes->descriptor_limit - 1);
    process->inspection->detail.descriptors = count;
    process->inspection->detail.descriptor_limit = notes->descriptor_limit;
}
