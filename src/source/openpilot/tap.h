/* One open queue file, feeding one of the decoder's channels. */
#pragma once

#include "source/openpilot/decoder.h"
#include "wire/msgq/queue.h"

/* The names of the queues that carry visionipc's packets, which are not Events. */
#define FRAME_QUEUE_PREFIX "visionipc_"

/* What all taps share. */
struct tap_context {
    struct decoder *decoder;
    const struct clock *clock;
    struct strbuf scratch;
    bool peers_changed; /* some queue's readers, since they were last traced */
};

struct slot_watch {
    uint64_t id, position;
    nanos moved_at; /* 0 for never */
};

struct tap {
    struct queue queue;
    struct queue_header header; /* as it was at the last poll */
    struct channel *channel;
    bool carries_frames;
    ARRAY(struct slot_watch) slots; /* as they were when the readers were last traced */
};

enum tap_start {
    TAP_AT_END,     /* what is in the ring is history */
    TAP_FROM_START, /* the file is new, so all of it is news */
};

/* Whether the ring holds a record that only openpilot would write. */
bool tap_holds_messages(struct tap_context *context, const struct queue *queue, const char *name);

/* `tap->queue` is open. */
void tap_attach(struct tap_context *context, struct tap *tap, struct channel *channel,
                enum tap_start start);
/* Closes the queue. */
void tap_detach(struct tap *tap);
/* Feeds what is new. Returns false if the file has changed in a way that no writer would. */
bool tap_poll(struct tap_context *context, struct tap *tap);
/* Updates who publishes and who subscribes. */
void tap_trace_peers(struct tap_context *context, struct tap *tap);
