/* Which threads have a log, what each is called, and what /proc says of it once a frame. */
#pragma once

#include "model/model.h"
#include "model/threads/thread_log.h"
#include "wire/proc/proc_files.h"

struct census {
    struct proc_files *files;
    const struct source_state *state; /* whose pipeline gets the nodes of threads */
    bool takes_daemons;               /* those of a bus, and a server's */
    unsigned takings;
    bool is_cut; /* there were more than THREAD_LOG_LIMIT */
};

/* Whether there is any process whose threads are wanted. */
bool census_has_subjects(const struct census *census, const struct model *model);
/* Whether its counts are read in that round. In a crowd, threads that hardly run take turns. */
bool census_has_turn(const struct thread_logs *threads, const struct thread_log *log,
                     unsigned round);
void census_take(struct census *census, struct model *model);
