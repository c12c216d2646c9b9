/* The ends of the processes that were looked at closely, which outlast the processes. */
#pragma once

#include "model/system/group.h"

enum {
    DEATH_LIMIT = 64,
    DEATH_NAME_SIZE = 64,
};

struct death {
    nanos time;
    int pid, parent_pid;
    char name[DEATH_NAME_SIZE];
    int exit_code;   /* negative for a signal; 0 also if it is unknown */
    int feeder_pid;  /* of a process that was writing to it; 0 for none */
    bool is_fixture; /* it began with its parent, and so was not started for one job */

    /* What it ran out of, if that is what killed it. */
    bool ran_out;
    enum allowance_kind lacked;
    char place[PLACE_SIZE]; /* empty for the machine's memory */
    double limit;
    bool is_inferred; /* the evidence was not read at the time, or does not say whose it is */
};
