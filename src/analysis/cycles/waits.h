/* What a traced thread was waiting for. */
#pragma once

#include "model/threads/thread_log.h"

/*
 * Who ended that wait: a tid, or NO_THREAD. Switch records do not say, so with those it is a guess:
 * the watched thread that had just begun to run, or was just about to rest.
 */
int waker_of(const struct thread_logs *threads, const struct thread_log *log, size_t index);

/* How long the thread ran between that spell and the wait before it. */
nanos work_before(const struct thread_log *log, size_t index);

/* What that spell was spent on. It must not be PHASE_UNSEEN. */
struct stint stint_of(const struct thread_logs *threads, const struct thread_log *log,
                      size_t index);

/* Whether the thread that usually ends its rest ended this wait; without wakes, as it finished. */
bool is_ended_by_pacer(const struct thread_logs *threads, const struct thread_log *log,
                       size_t index);

/* Whether this wait was at a file's or an interpreter's lock, or away from its usual loop or sleep.
 */
bool is_no_rest(const struct thread_log *log, size_t index);
/* Whether a sample in this wait found it in its event loop, ready for whatever came. */
bool is_in_event_loop(const struct thread_log *log, size_t index);
