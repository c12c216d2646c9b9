/* Which process listens at a TCP port of this machine, by ROOT/proc. All of this can block. */
#pragma once

#include <stdbool.h>

struct listener {
    int pid;       /* 0 if it cannot be told */
    bool is_named; /* its name starts with the one given */
};

/*
 * The holder of the socket. Another user's descriptors cannot be seen, so failing that it is the
 * one process of that name, if there is only one.
 */
struct listener listener_find(const char *root, int port, const char *name);
bool listener_has_thread(const char *root, int pid, const char *name);
