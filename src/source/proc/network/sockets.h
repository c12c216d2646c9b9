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
typedef ARRAY(uint64_t) network_list;

struct sockets {
    socket_list dropping;  /* by inode */
    network_list networks; /* the namespaces whose tables were read for those */
};

void sockets_follow(struct sockets *sockets, struct proc_context *context);
void sockets_free(struct sockets *sockets);
