#include "source/proc/machine/paging.h"

#include "wire/proc/proc_scan.h"

void paging_read(struct paging *paging, struct proc_context *context, bool wanted)
{
    const char *text = wanted ? proc_read_often(&context->files, "/proc/vmstat") : NULL;
    const double kills = scan_value(text, "oom_kill ");

    if (paging->is_known && kills > paging->kills)
        paging->killed_at = context->model->now;
    paging->kills = kills;
    paging->is_known = text != NULL;
}
