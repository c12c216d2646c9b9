/* Learns how often a thread usually takes a turn, and so tells one that slows or stops. */
#pragma once

#include "model/threads/thread_log.h"

/* To be called each time that its habit has been assessed. */
void decline_follow(struct thread_log *log);

/* Whether it has been far below its usual pace for long enough to say so. */
bool decline_has_lasted(const struct thread_log *log, nanos now);
