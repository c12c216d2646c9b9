/* Whole messages for whoever asks: as followed fields in the model, and as bytes for listeners. */
#pragma once

#include "model/model.h"
#include "source/openpilot/envelope.h"

struct heard_message {
    const struct envelope *envelope; /* its bytes last only for the call */
    uint32_t length;                 /* of which a queue gives at most QUEUE_COPY_LIMIT */
    nanos offset;                    /* from the model's start */
    uint64_t overruns;               /* of its queue so far */
};

/* Embed this first, and add it to the model's attention. */
struct message_listener {
    bool (*wants)(const struct message_listener *listener, const struct service *service,
                  unsigned tag);
    void (*hear)(struct message_listener *listener, const struct heard_message *message);
    bool wants_past; /* what its queue still holds; cleared once it has heard that */
};

/* Whether more than the envelope of the service's messages is needed. */
bool message_is_wanted(const struct model *model, const struct service *service, unsigned tag);
/* For each message that the service receives. */
void message_hand_out(const struct model *model, struct service *service,
                      const struct envelope *envelope, uint32_t length);

/* A listener that waits for the past of this service, or NULL. */
struct message_listener *listener_of_past(const struct model *model, const struct service *service,
                                          unsigned tag);
void listener_hear_past(struct message_listener *listener, const struct model *model,
                        const struct service *service, const struct envelope *envelope,
                        uint32_t length);
