/* Datagrams dropped at UDP sockets, charged to the watched process that holds each. */
#pragma once

#include "source/proc/context.h"

/* Only a socket that has dropped something is kept. */
struct udp_socket {
    uint64_t inode, drops;
    uint64_t fresh_drops; /* in this frame */
    int port;
    int owner_pid; /* 0 if no watched process was found to hold it */
    nanos sought_at;
};

typedef ARRAY(struct udp_socket) socket_list;

struct sockets {
    socket_list dropping; /* by inode */
    bool known;           /* those are from the last frame */
};

void sockets_follow(struct sockets *sockets, struct proc_context *context, bool wanted);
void sockets_free(struct sockets *sockets);
