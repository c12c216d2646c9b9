/*
 * Totals that speak for all processes at once. CPU time is conserved: if the cgroups' total, less
 * what the clocks that were read have shown, leaves almost nothing, then no unread process is busy.
 * Tasks are conserved too: those that were forked and are not there have ended.
 */
#pragma once

#include "source/proc/discovery.h"
#include "source/proc/limits/hierarchy.h"

struct ledger {
    const struct hierarchy *usage; /* NULL if no total covers the processes that are listed */
    const struct hierarchy *tasks; /* NULL unless it counts those of a container */
    bool is_of_children;           /* of the root of version 2, whose own total comes from ticks */

    struct fork_mark host_mark; /* the last one, but with the container's tasks */
    double foreign_forks;

    double ended; /* forks less tasks, at the last frame */
    bool some_ended;

    nanos opening;  /* the total before this frame's clocks were read; negative if unknown */
    nanos expected; /* the total when all clocks were last read, and what they have shown since */
    size_t children, children_before;
};

void ledger_init(struct ledger *ledger);
/* `first` holds the groups of pid 1; if they can be reached, those of the others can. */
void ledger_locate(struct ledger *ledger, struct proc_context *context,
                   const struct hierarchy hierarchies[CONTROLLER_COUNT],
                   const struct membership *first);
/* In a container, leaves out the forks and the tasks of the rest of the host. */
struct fork_mark ledger_own_mark(struct ledger *ledger, struct proc_context *context,
                                 struct fork_mark mark);
void ledger_count_ends(struct ledger *ledger, struct fork_mark mark);

/*
 * Before the clocks of a frame are read. Returns whether it is worth leaving some unread, and then
 * lists the processes that the total does not cover.
 */
bool ledger_open(struct ledger *ledger, struct proc_context *context, id_list *uncovered);
/* After some were read, which showed `shown`: whether the others used less than `slack`. */
bool ledger_balances(struct ledger *ledger, struct proc_context *context, nanos shown, nanos slack);
/* After all were read. */
void ledger_restart(struct ledger *ledger);
