/* The process behind a server on this machine, whose threads give stage CPU with no monitor. */
#pragma once

#include "base/worker.h"
#include "source/kotekan/server.h"

struct server_process {
    const char *root; /* of /proc */
    int port;         /* 0 if the server is on another machine */
    int pid;          /* of the process being watched; 0 for none */
    bool searching;
    nanos next_search, search_interval;
};

/* Once a frame. The search runs on the worker, which the caller collects. */
void server_process_update(struct server_process *local, struct server *server, struct model *model,
                           struct worker *worker);
