/* Turns openpilot's messages into the model. The live bus and recorded logs both feed it. */
#pragma once

#include "model/model.h"
#include "source/openpilot/cameras.h"
#include "source/openpilot/catalog.h"
#include "source/openpilot/envelope.h"
#include "source/openpilot/joiner.h"

enum {
    CHANNEL_LIMIT = 512
};

/* A service, and how to read it. */
struct channel {
    struct service *service;
    const struct service_type *type; /* by its name until its first message gives the tag */
    const struct body *body;         /* NULL if only the envelope is read */
    bool identified;
    uint16_t tag;              /* of its latest message, once it is identified */
    const struct tap *carrier; /* the last to bring news, should there be two */
    bool publisher_traced;     /* through its queue, so the catalog need not guess */
    char *alert;               /* the one being shown */
};

struct decoder {
    struct model *model;
    struct bus *bus;
    struct map channels; /* by the service's name */
    struct channel *by_tag[TAG_LIMIT];
    struct joiner joiner;
    struct camera_starts cameras[CAMERA_COUNT];
    bool wiring_stale;      /* the manager or a queue has spoken since it was last worked out */
    bool reports_processes; /* procLog fills the process list, since there is no /proc to read */
};

/* Registers the services that every capture lists. It must not outlive the model. */
struct decoder *decoder_create(struct model *model, const struct source_state *source);
void decoder_free(struct decoder *decoder);

/* Finds or adds a channel; NULL beyond the limit. */
struct channel *decoder_channel_named(struct decoder *decoder, const char *name);

/* One message of `length` bytes, received at `model->now`. */
void decoder_receive(struct decoder *decoder, struct channel *channel,
                     const struct envelope *envelope, uint32_t length);
/* The same for a message from a log, where only its tag names the service. */
void decoder_receive_by_tag(struct decoder *decoder, const struct envelope *envelope,
                            uint32_t length);
/* A message from before pipetop attached: it gives a tag, an age and a state, but no count. */
void decoder_recall(struct decoder *decoder, struct channel *channel,
                    const struct envelope *envelope);
void decoder_recall_by_tag(struct decoder *decoder, const struct envelope *envelope);
/* Gives the catalog's publisher and readers to each service whose queue has shown none. */
void decoder_rewire(struct decoder *decoder);
/* After the messages of each poll, even if there were none: joins hops and notices gaps. */
void decoder_settle(struct decoder *decoder);
