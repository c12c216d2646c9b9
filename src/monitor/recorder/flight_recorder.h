/* Saves a capture and a trace from before a finding until shortly after it. */
#pragma once

#include "monitor/session/session_kind.h"

#define FLIGHT_BEFORE (30 * SECOND) /* of the trace; the capture holds all two minutes */
#define FLIGHT_AFTER (3 * SECOND)

/* Proves that the folder can be written, so that this is not learned at the first fault. */
bool flight_recorder_check(const char *dir, struct error *error);

/* Free it with free(). */
struct flight_recorder *flight_recorder_create(struct session *session, struct monitor *monitor);
/* For each frame, once the session has it. */
void flight_recorder_notice(struct flight_recorder *recorder, const struct frame *frame,
                            struct kind_set news);
/* Saves now what was going to be saved. */
void flight_recorder_flush(struct flight_recorder *recorder, const struct frame *frame);
