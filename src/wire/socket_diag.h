/*
 * The peers and queues of sockets, from the kernel's sock_diag. It needs no privilege and never
 * touches a socket, but it sees only pipetop's own network namespace.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

enum {
    SOCKET_ADDRESS_SIZE = 56,
    TCP_SOCKET_LIMIT = 65536, /* in one list */
};

/* An IPv4 address is kept mapped into IPv6, so that both sides of a connection spell it alike. */
struct tcp_address {
    uint32_t host[4];
    uint16_t port; /* in network order, like the host */
};

struct socket_state {
    uint64_t inode;
    uint64_t peer_inode; /* 0 if there is none, or for TCP */
    uint32_t received;   /* bytes that wait to be read */
    bool is_backed_up;   /* what it sends finds no room */

    /* Of TCP. */
    struct tcp_address local, remote;
    uint32_t unsent;
    uint64_t total_sent, total_received; /* bytes ever; sent means acknowledged */
};

typedef ARRAY(struct socket_state) socket_state_list;

/* All zero is one that has not been opened yet; the first question does that. */
struct socket_diag {
    int fd;
    uint32_t sequence;
};

/* False if it is no Unix socket, or cannot be seen. */
bool socket_diag_unix(struct socket_diag *diag, uint64_t inode, struct socket_state *state);
bool socket_diag_tcp(struct socket_diag *diag, struct tcp_address local, struct tcp_address remote,
                     struct socket_state *state);
/* Adds every connected TCP socket. This takes as long as a hundred single questions. */
void socket_diag_list_tcp(struct socket_diag *diag, socket_state_list *list);
void socket_diag_close(struct socket_diag *diag);

bool tcp_address_equal(const struct tcp_address *a, const struct tcp_address *b);
char *tcp_address_format(char out[SOCKET_ADDRESS_SIZE], const struct tcp_address *address);
