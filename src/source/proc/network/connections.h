/* What holds up the TCP connections of the watched processes, from the sender's side. */
#pragma once

#include "source/proc/context.h"
#include "source/proc/task.h"

struct connections {
    struct socket_diag diag;
    nanos next_look; /* NEVER unless a connection may be held back by Nagle's rule */
    uint32_t jitter;
};

/* Takes the connections that a survey found, keeping what is known of those that it had. */
void connections_adopt(const struct process *process, const socket_state_list *found);
/* Once a frame. */
void connections_review(struct connections *connections, struct proc_context *context);
/* Does nothing before `next_look`. */
void connections_look(struct connections *connections, struct proc_context *context);
