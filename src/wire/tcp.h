/* A TCP connection that never blocks: not to look the name up, to connect, to read or to write. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/strbuf.h"
#include "base/waitset.h"

enum tcp_state {
    TCP_OPENING,
    TCP_OPEN,
    TCP_FAILED,
};

/* Starts to connect, to each address of the host in turn. An IPv6 address may be in brackets. */
struct tcp *tcp_create(const char *host, int port);
void tcp_destroy(struct tcp *tcp);

void tcp_wait(const struct tcp *tcp, struct waitset *set);
/* Goes on connecting, and then sends what it can of the outbox. */
enum tcp_state tcp_wake(struct tcp *tcp, nanos now, struct error *error);

struct strbuf *tcp_outbox(struct tcp *tcp);
/* For an open one. A failure is left for the next read to report, after what the peer did send. */
void tcp_send(struct tcp *tcp);
/* For an open one. Appends up to `size` bytes and returns how many; -1 once it has ended. */
ssize_t tcp_receive(struct tcp *tcp, struct strbuf *out, size_t size, struct error *error);
