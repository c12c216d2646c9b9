/* Which process listens at a TCP port of this machine. All of this can block. */
#pragma once

#include "wire/proc/proc_files.h"

struct listener {
    int pid;       /* 0 if it cannot be told */
    bool is_named; /* its name starts with the one given */
};

/*
 * The holder of the socket. Another user's descriptors cannot be seen, so failing that it is the
 * one process of that name, if there is only one.
 */
struct listener listener_find(struct proc_files *files, int port, const char *name);
bool listener_has_thread(struct proc_files *files, int pid, const char *name);
