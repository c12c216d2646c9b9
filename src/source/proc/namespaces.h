/* Finds out whose pids a manager's list has: ours, those of a namespace below, or neither. */
#pragma once

#include "source/proc/context.h"

struct namespaces {
    uint64_t list_hash; /* of the pids that were last looked into */
};

/* After the processes have been listed. Reads nothing unless the pids are new, and seem not ours.
 */
void namespaces_review(struct namespaces *namespaces, struct proc_context *context);
