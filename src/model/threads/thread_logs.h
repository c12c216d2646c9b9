/* The watched threads. model/threads/thread_log.h has what is known of each. */
#pragma once

#include "base/map.h"
#include "model/threads/late_cycle.h"

enum {
    THREAD_HINDRANCE_SIZE = 160
};

struct thread_logs {
    struct map logs;                       /* of struct thread_log, by tid */
    struct map strangers;                  /* of struct stranger, by tid */
    enum vantage vantage;                  /* the best at which any is seen */
    char hindrance[THREAD_HINDRANCE_SIZE]; /* why no better, or not all; it may be empty */
};

void thread_logs_free(struct thread_logs *threads);
