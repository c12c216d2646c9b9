/*
 * The peers and queues of sockets, from the kernel's sock_diag. It needs no privilege and never
 * touches a socket, but it sees one network namespace, and only root may enter another.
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

/* How a TCP socket's sending goes. The totals are 0 on a kernel that does not keep them. */
struct tcp_sending {
    uint32_t segments, resent, duplicates; /* the last were resent, and had arrived after all */
    uint64_t busy_us, closed_us;           /* with data to send; and no room at the receiver */
    uint32_t segment_bytes;
    unsigned timeouts;      /* in a row */
    bool is_pending;        /* something is unsent or unacknowledged */
    bool holds_small_write; /* only because the one before is unacknowledged */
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
    struct tcp_sending sending;
};

typedef ARRAY(struct socket_state) socket_state_list;

/* All zero is one that has not been opened yet; the first question does that. */
struct socket_diag {
    int fd;
    uint32_t sequence;
    uint64_t network; /* the inode of the namespace that was last asked for; 0 for pipetop's own */
    bool is_refused;  /* so it is pipetop's own after all */
};

/* Turns to the process's network namespace. False if that is another, which may not be entered. */
bool socket_diag_enter(struct socket_diag *diag, int pid);
/* False if it is no Unix socket, or cannot be seen. */
bool socket_diag_unix(struct socket_diag *diag, uint64_t inode, struct socket_state *state);
bool socket_diag_tcp(struct socket_diag *diag, struct tcp_address local, struct tcp_address remote,
                     struct socket_state *state);
/* Adds every connected TCP socket. This takes as long as a hundred single questions. */
void socket_diag_list_tcp(struct socket_diag *diag, socket_state_list *list);
void socket_diag_close(struct socket_diag *diag);

char *tcp_address_format(char out[SOCKET_ADDRESS_SIZE], const struct tcp_address *address);
