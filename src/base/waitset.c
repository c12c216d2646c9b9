#include "base/waitset.h"

#include <time.h>

void waitset_reset(struct waitset *set)
{
    set->fds.count = 0;
    set->deadline = NEVER;
}

void waitset_add(struct waitset *set, int fd, short events)
{
    *array_push(&set->fds) = (struct pollfd){.fd = fd, .events = events};
}

void waitset_wake_by(struct waitset *set, nanos deadline)
{
    set->deadline = nanos_min(set->deadline, deadline);
}

void waitset_wait(struct waitset *set, nanos now)
{
    const nanos left = set->deadline > now ? set->deadline - now : 0;
    const struct timespec timeout = {left / SECOND, left % SECOND};

    ppoll(set->fds.items, set->fds.count, set->deadline == NEVER ? NULL : &timeout, NULL);
}

int waitset_events(const struct waitset *set, int fd)
{
    int events = 0;

    for (size_t i = 0; i < set->fds.count; i++)
        if (set->fds.items[i].fd == fd)
            events |= set->fds.items[i].revents;
    return events;
}

void waitset_free(struct waitset *set)
{
    array_free(&set->fds);
}
