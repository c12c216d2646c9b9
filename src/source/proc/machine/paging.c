#include "source/proc/machine/paging.h"

#include "model/system/inspection.h"
#include "wire/proc/proc_scan.h"

enum {
    NOTABLE_FAULTS_PER_SECOND = 5
};

static void take_kills(struct paging *paging, const char *text, nanos now)
{
    const double kills = scan_value(text, "oom_kill ");

    if (paging->is_known && kills > paging->kills)
        paging->killed_at = now;
    paging->kills = kills;
}

void paging_read_kills(struct paging *paging, struct proc_context *context)
{
    take_kills(paging, proc_read_often(&context->files, "/proc/vmstat"), context->model->now);
}

/* A major fault is of a file or of swap, so the machine must have swapped in enough for them. */
static void review(const struct proc_context *context, const struct process *process,
                   double pages_per_second)
{
    struct surroundings *around = &process->inspection->around;
    const double faults = process->inspection->detail.major_faults_per_second;

    if (!(faults >= NOTABLE_FAULTS_PER_SECOND && pages_per_second >= faults / 2 &&
          around->swapped_mib > 0))
        around->swapping_since = 0;
    else if (!around->swapping_since)
        around->swapping_since = context->measured_at;
}

void paging_follow(struct paging *paging, struct proc_context *context, bool wanted)
{
    const struct watchlist *list = &context->model->watchlist;
    const char *text = wanted ? proc_read_often(&context->files, "/proc/vmstat") : NULL;
    const double swapped_in = scan_value(text, "pswpin ");
    const double rate = paging->is_known ? proc_rate(context, paging->swapped_in, swapped_in) : NAN;

    take_kills(paging, text, context->model->now);
    paging->swapped_in = swapped_in;
    paging->is_known = text != NULL;
    for (size_t i = 0; i < list->inspected.count; i++)
        review(context, list->inspected.items[i], rate);
}
