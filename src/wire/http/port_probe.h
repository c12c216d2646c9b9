/* Whether anything listens at a port of 127.0.0.1, by a connect that never blocks or sends. */
#pragma once

#include "base/waitset.h"

struct port_probe {
    int port;
    int fd; /* -1 unless a connect is in progress */
};

#define PORT_PROBE_OF(number) ((struct port_probe){.port = (number), .fd = -1})

enum probe_result {
    PROBE_PENDING, /* or none was started */
    PROBE_OPEN,
    PROBE_CLOSED,
};

/* Gives up any attempt that is still in progress. */
enum probe_result port_probe_start(struct port_probe *probe);
void port_probe_wait(const struct port_probe *probe, struct waitset *set);
enum probe_result port_probe_wake(struct port_probe *probe, const struct waitset *set);
void port_probe_stop(struct port_probe *probe);
