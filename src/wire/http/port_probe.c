#include "wire/http/port_probe.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

static enum probe_result conclude(struct port_probe *probe, bool connected)
{
    port_probe_stop(probe);
    return connected ? PROBE_OPEN : PROBE_CLOSED;
}

enum probe_result port_probe_start(struct port_probe *probe)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)probe->port),
        .sin_addr = {htonl(INADDR_LOOPBACK)},
    };

    port_probe_stop(probe);
    probe->fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (probe->fd < 0)
        return PROBE_CLOSED;
    const bool connected =
        connect(probe->fd, (const struct sockaddr *)&address, sizeof address) == 0;
    return !connected && errno == EINPROGRESS ? PROBE_PENDING : conclude(probe, connected);
}

void port_probe_wait(const struct port_probe *probe, struct waitset *set)
{
    if (probe->fd >= 0)
        waitset_add(set, probe->fd, POLLOUT);
}

enum probe_result port_probe_wake(struct port_probe *probe, const struct waitset *set)
{
    const int events = probe->fd >= 0 ? waitset_events(set, probe->fd) : 0;

    return events ? conclude(probe, events == POLLOUT) : PROBE_PENDING;
}

void port_probe_stop(struct port_probe *probe)
{
    if (probe->fd >= 0)
        close(probe->fd);
    probe->fd = -1;
}
