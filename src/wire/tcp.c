#include "wire/tcp.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/worker.h"

#define CONNECT_PATIENCE (3 * SECOND) /* for each address */

struct tcp {
    struct worker *resolver;
    struct addrinfo *addresses;
    const struct addrinfo *untried;
    const char *lookup_failure;
    int connect_failure; /* the errno of the last address */
    int fd;
    bool is_open;
    nanos give_up_at;
    struct strbuf outbox;
};

struct lookup {
    struct job job;
    struct tcp *tcp;
    char *host;
    char port[sizeof "65535"];
    struct addrinfo *addresses;
    int result;
};

static void look_up(struct job *job)
{
    static const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct lookup *lookup = (struct lookup *)job;

    lookup->result = getaddrinfo(lookup->host, lookup->port, &hints, &lookup->addresses);
}

static void take_addresses(struct job *job)
{
    struct lookup *lookup = (struct lookup *)job;

    lookup->tcp->lookup_failure = lookup->result ? gai_strerror(lookup->result) : NULL;
    lookup->tcp->untried = lookup->tcp->addresses = lookup->addresses;
    lookup->addresses = NULL;
}

static void release_lookup(struct job *job)
{
    struct lookup *lookup = (struct lookup *)job;

    if (lookup->addresses)
        freeaddrinfo(lookup->addresses);
    free(lookup->host);
    free(lookup);
}

struct tcp *tcp_create(const char *host, int port)
{
    struct tcp *tcp = xmalloc(sizeof *tcp);
    struct lookup *lookup = xmalloc(sizeof *lookup);

    host += *host == '[';
    *tcp = (struct tcp){worker_create(), .fd = -1};
    *lookup = (struct lookup){
        {look_up, take_addresses, release_lookup}, tcp, xstrndup(host, strcspn(host, "]"))};
    snprintf(lookup->port, sizeof lookup->port, "%hu", (unsigned short)port);
    worker_submit(tcp->resolver, &lookup->job);
    return tcp;
}

static void close_socket(struct tcp *tcp)
{
    if (tcp->fd >= 0)
        close(tcp->fd);
    tcp->fd = -1;
}

void tcp_destroy(struct tcp *tcp)
{
    if (!tcp)
        return;
    worker_destroy(tcp->resolver);
    if (tcp->addresses)
        freeaddrinfo(tcp->addresses);
    close_socket(tcp);
    strbuf_free(&tcp->outbox);
    free(tcp);
}

void tcp_wait(const struct tcp *tcp, struct waitset *set)
{
    worker_wait(tcp->resolver, set);
    if (tcp->is_open) {
        waitset_add(set, tcp->fd, tcp->outbox.length ? POLLIN | POLLOUT : POLLIN);
    } else if (tcp->fd >= 0) {
        waitset_add(set, tcp->fd, POLLOUT);
        waitset_wake_by(set, tcp->give_up_at);
    }
}

/* A peer that has lost its power says nothing, and is found out within about ten seconds. */
static void set_options(int fd)
{
    static const struct {
        int level, name, value;
    } options[] = {
        {SOL_SOCKET, SO_KEEPALIVE, 1},   {IPPROTO_TCP, TCP_KEEPIDLE, 4},
        {IPPROTO_TCP, TCP_KEEPINTVL, 2}, {IPPROTO_TCP, TCP_KEEPCNT, 3},
        {IPPROTO_TCP, TCP_NODELAY, 1},
    };

    for (size_t i = 0; i < COUNT_OF(options); i++)
        setsockopt(fd, options[i].level, options[i].name, &options[i].value, sizeof(int));
}

static void try_next_address(struct tcp *tcp, nanos now)
{
    const struct addrinfo *address = tcp->untried;

    tcp->untried = address->ai_next;
    tcp->give_up_at = now + CONNECT_PATIENCE;
    tcp->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (tcp->fd >= 0 &&
        (connect(tcp->fd, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS))
        return;
    tcp->connect_failure = errno;
    close_socket(tcp);
}

static void check_attempt(struct tcp *tcp, nanos now)
{
    const bool answered = poll(&(struct pollfd){tcp->fd, POLLOUT}, 1, 0) == 1;

    if (!answered && now < tcp->give_up_at)
        return;
    tcp->connect_failure = ETIMEDOUT;
    if (answered)
        getsockopt(tcp->fd, SOL_SOCKET, SO_ERROR, &tcp->connect_failure, &(socklen_t){sizeof(int)});
    tcp->is_open = tcp->connect_failure == 0;
    if (tcp->is_open)
        set_options(tcp->fd);
    else
        close_socket(tcp);
}

void tcp_send(struct tcp *tcp)
{
    struct strbuf *outbox = &tcp->outbox;
    const ssize_t sent =
        outbox->length ? send(tcp->fd, outbox->data, outbox->length, MSG_NOSIGNAL) : 0;

    if (sent > 0)
        strbuf_drop_front(outbox, (size_t)sent);
    else if (sent < 0 && errno != EAGAIN && errno != EINTR)
        strbuf_clear(outbox);
}

enum tcp_state tcp_wake(struct tcp *tcp, nanos now, struct error *error)
{
    worker_collect(tcp->resolver);
    if (!tcp->is_open && tcp->fd >= 0)
        check_attempt(tcp, now);
    while (tcp->fd < 0 && tcp->untried)
        try_next_address(tcp, now);
    if (tcp->is_open) {
        tcp_send(tcp);
        return TCP_OPEN;
    }
    if (tcp->fd >= 0 || worker_backlog(tcp->resolver) > 0)
        return TCP_OPENING;
    error_set(error, "%s",
              tcp->lookup_failure ? tcp->lookup_failure : strerror(tcp->connect_failure));
    return TCP_FAILED;
}

struct strbuf *tcp_outbox(struct tcp *tcp)
{
    return &tcp->outbox;
}

ssize_t tcp_receive(struct tcp *tcp, struct strbuf *out, size_t size, struct error *error)
{
    const ssize_t got = recv(tcp->fd, strbuf_room(out, size), size, 0);
    const int failure = got < 0 ? errno : 0;

    strbuf_truncate(out, out->length + (got > 0 ? (size_t)got : 0));
    if (got > 0)
        return got;
    if (failure == EAGAIN || failure == EINTR)
        return 0;
    error_set(error, "%s", failure ? strerror(failure) : "the program closed the connection");
    return -1;
}
