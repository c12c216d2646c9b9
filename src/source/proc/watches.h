/* Keeps the watchlist in step with the processes that come and go. */
#pragma once

#include "source/proc/context.h"

struct watches {
    bool following;         /* a command was started */
    uint64_t command_ticks; /* when */
};

/* Notes the end of each process that was asked for by its pid. Call it before those are removed. */
void watches_follow_explicit(struct proc_context *context);
bool watches_have_command(const struct watches *watches, const struct model *model);
/* Watches the descendants of a command. `some_new` says that processes have just been found. */
void watches_follow_command(struct watches *watches, struct proc_context *context, bool some_new);
/* The pid of the process that a thread belongs to, or 0. Its context is a proc_context. */
int watches_owner_of(int tid, void *context);
