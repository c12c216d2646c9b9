/*
 * Finds a thread's period from its waits alone. It may wait several times in a cycle, and not
 * equally often in each, so every k-th end of the waits above some length is tried as a cycle's
 * start. The shortest period that accounts for most of the time wins.
 */
#pragma once

#include "model/threads/thread_log.h"

/* Sets `log->rhythm` from its latest spells. Returns false, and leaves it, if they show none. */
bool rhythm_find(const struct thread_logs *threads, struct thread_log *log);
