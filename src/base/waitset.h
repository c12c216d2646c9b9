/* What one turn of the event loop waits for: descriptors and the earliest deadline. */
#pragma once

#include <poll.h>

#include "base/array.h"
#include "base/clock.h"

struct waitset {
    ARRAY(struct pollfd) fds;
    nanos deadline; /* monotonic */
};

void waitset_reset(struct waitset *set);
void waitset_add(struct waitset *set, int fd, short events);
void waitset_wake_by(struct waitset *set, nanos deadline);
/* Returns early on a signal. */
void waitset_wait(struct waitset *set, nanos now);
/* What happened to `fd` in the last wait; 0 if it was not in the set. */
int waitset_events(const struct waitset *set, int fd);
void waitset_free(struct waitset *set);
