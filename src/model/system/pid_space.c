#include "model/system/pid_space.h"

int pid_space_local(const struct pid_space *space, int stated)
{
    for (size_t i = 0; i < space->pairs.count; i++)
        if (space->pairs.items[i].stated == stated)
            return space->pairs.items[i].local;
    return space->origin == PIDS_OURS ? stated : 0;
}

const char *pid_space_remark(const struct pid_space *space)
{
    static const char *const remarks[] = {
        [PIDS_TRANSLATED] = "pids are translated from another pid namespace",
        [PIDS_UNSEEN] = "its pids are not of processes here, so none is measured",
    };

    return space->is_replayed ? "a replay: the manager's pids are not this machine's"
                              : remarks[space->origin];
}
