/* Runs a recording through the monitor, on a manual clock, as fast as it will go. */
#pragma once

#include "monitor/monitor.h"

/* The recording, and what the configuration points to, must outlive the replay. */
struct replay *replay_open(const struct monitor_config *config, const struct recording *recording);
void replay_close(struct replay *replay);

/* Leaves out the frames before `time`, if the recording does not need them to make later ones. */
void replay_skip(struct replay *replay, nanos time);
/* Plays on through the time of the next frame without making it. False, at once, near `end`. */
bool replay_pass(struct replay *replay, nanos end);
/* The next frame, which the caller releases; NULL after the one at `end`, or the recording's. */
const struct frame *replay_next(struct replay *replay, nanos end);
struct monitor *replay_monitor(struct replay *replay);

/* A capture of the two minutes up to `end`, or up to the recording's end if that comes first. */
struct capture *replay_capture(const struct monitor_config *config,
                               const struct recording *recording, nanos end,
                               const struct capture_context *context);
