/* The rules about threads. */
#pragma once

#include "analysis/live/rules.h"
#include "model/threads/thread_log.h"

#define TALLIED_SPAN (10 * SECOND) /* in which a thread's late cycles are counted */
#define FEWEST_STALLS 2            /* in that span, to be more than a mishap */

rule late_rules;       /* missed cycles, and their cause */
rule saturation_rules; /* threads that never have time to spare */
rule decline_rules;    /* threads that fall from their usual pace */
rule deadlock_rules;   /* threads that wait for what will not come */

coverage_rule thread_coverage; /* what the level at which they are seen leaves out */

/* A daemon's thread is told of as its process, which is what its services lead to. */
static inline struct claim claim_on_thread(const struct thread_log *log, enum finding_kind kind)
{
    return (struct claim){
        kind, log->is_aside ? subject_of_process(log->process, log->pid) : subject_of_thread(log),
        .is_background = log->is_aside, .thread = log->tid};
}
