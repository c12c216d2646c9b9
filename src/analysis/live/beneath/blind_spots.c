/* What could not be read of the things beneath the watched processes. */
#include "analysis/live/process_claims.h"
#include "analysis/live/rules.h"

enum {
    BLIND_GROUPS = 1 << 8 /* beyond those of enum blind_spot */
};

static const struct {
    unsigned spot;
    const char *what, *reason, *remedy;
} spots[] = {
    {BLIND_GROUPS, "its CPU quota and memory limit", "its cgroup is outside what is mounted here",
     "run pipetop on the host, or in the same container"},
    {BLIND_DESCRIPTORS, "its descriptors", "no permission to count them",
     "run pipetop as root, or as that user"},
    {BLIND_FILES, "its free space and its sockets", "no permission to see its open files",
     "run pipetop as root, or as that user"},
    {BLIND_NETWORK, "its TCP and Unix sockets", "they are in another network namespace",
     "run pipetop as root, or in the same container"},
};

static unsigned spots_of(const struct process *process)
{
    if (!process_is_judged(process))
        return 0;
    return process->inspection->around.blind_spots |
           (process->membership && process->membership->is_hidden ? BLIND_GROUPS : 0);
}

/* One row for each kind of gap, in the name of the first process that has it. */
void beneath_coverage(const struct model *model, struct frame *frame)
{
    for (size_t i = 0; i < COUNT_OF(spots); i++) {
        const struct process *first = NULL;
        size_t others = 0;

        for (size_t j = 0; j < model->watchlist.inspected.count; j++) {
            const struct process *process = model->watchlist.inspected.items[j];

            if (!(spots_of(process) & spots[i].spot))
                continue;
            others += first != NULL;
            if (!first || process->row.watched > first->row.watched)
                first = process;
        }
        if (first)
            coverage_unchecked(
                frame,
                (struct coverage_row){first->row.name, spots[i].what, .remedy = spots[i].remedy,
                                      .pid = first->row.pid},
                "%s%s", spots[i].reason,
                others ? arena_format(&frame->arena, ", as for %zu more", others) : "");
    }
}
