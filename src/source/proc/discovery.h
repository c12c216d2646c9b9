/* Finds the pids that may be new, without listing /proc when that can be avoided. */
#pragma once

#include "source/proc/context.h"

/* How far the kernel has got in making processes and threads. */
struct fork_mark {
    double forks; /* NaN if unknown */
    int last_pid; /* 0 if unknown */
    double tasks; /* that there are; NaN if unknown */
};

struct discovery {
    struct fork_mark mark;
    int retry_after; /* the pids from here to the mark are tried a second time */
    nanos listed_at;
    double listed_forks;
    bool unsure; /* a new process could not be read, so the next turn must list */
};

/* Fills `pids`, which may include known ones. Returns false, with errno, if /proc is unreadable. */
bool discovery_find(struct discovery *discovery, struct proc_context *context,
                    struct fork_mark mark, id_list *pids);
