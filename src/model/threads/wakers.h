/* The watched threads that ended a thread's waits of late. Only wakes can tell. */
#pragma once

#include "model/threads/thread_log.h"

enum {
    WAKER_LIMIT = 8
};

struct wakers {
    struct waker {
        const struct thread_log *log;
        unsigned wakes;
        nanos waited;
    } items[WAKER_LIMIT];
    size_t count;
    nanos span; /* that was traced with wakes; it may be 0 */
};

struct wakers wakers_of(const struct thread_logs *threads, const struct thread_log *log);
/* The share of its time for which it waited for that thread; with NULL, for any. */
double wakers_share(const struct wakers *wakers, const struct thread_log *awaited);
