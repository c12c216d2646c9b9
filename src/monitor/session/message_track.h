/*
 * One service's newest message at each frame of a session, kept for as long as someone looks. Live,
 * it starts from what the queue still holds. Of a log it reads the part that leads up to the frame
 * on screen, a slice at a time.
 */
#pragma once

#include "monitor/session/session.h"
#include "source/openpilot/message_schema.h"

struct kept_message {
    nanos offset; /* from the start of the session */
    uint8_t *bytes;
    struct envelope envelope;
    bool is_cut; /* it is too long for all of it to be read */
};

/* NULL, with the reason, if there is no schema or the session has no messages. */
struct message_track *message_track_open(struct session *session, const struct service_row *service,
                                         struct error *why);
void message_track_close(struct message_track *track);
const struct message_schema *message_track_schema(const struct message_track *track);
/* Whether text, which may be a command line or a log line, is to be left out. */
bool message_track_is_redacted(const struct message_track *track);

/* Works for a moment on having that frame, and `history` before it. Returns whether it has them. */
bool message_track_seek(struct message_track *track, size_t index, size_t history);
/* NULL if none is known. Good until the next seek, or the session's next wake. */
const struct kept_message *message_track_at(const struct message_track *track, size_t index);
