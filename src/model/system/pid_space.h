/* What the pids and thread ids on a bus mean on this machine. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

enum pid_origin {
    PIDS_OURS,
    PIDS_TRANSLATED, /* of a pid namespace below ours */
    PIDS_UNSEEN,     /* of processes that cannot be seen from here */
};

struct pid_pair {
    int stated, local;
};

/* All zero is this machine's own. */
struct pid_space {
    enum pid_origin origin;
    bool is_replayed; /* the manager's list is from another time, whoever now writes the queues */
    ARRAY(struct pid_pair) pairs;
    unsigned changes; /* rises whenever a pid may have come to mean another process */
};

/* For an id in a queue's header; 0 if it has no meaning here. */
int pid_space_local(const struct pid_space *space, int stated);
/* Words for the user; NULL while there is nothing to say. */
const char *pid_space_remark(const struct pid_space *space);
