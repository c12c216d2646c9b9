/* Turns openpilot's messages into the model. The live bus and recorded logs both feed it. */
#pragma once

#include "model/model.h"
#include "source/openpilot/body/cameras.h"
#include "source/openpilot/catalog.h"
#include "source/openpilot/daemons.h"
#include "source/openpilot/device_load.h"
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
};

/* What the daemon that engages openpilot has said: see supervisor.h. LONG_AGO is never. */
struct supervisor {
    nanos heard_at;        /* any message of its */
    nanos initialising_at; /* if its latest events say that it is */
    nanos initialised_at;  /* if they do not */
    unsigned engagement;
    struct service *sendcan; /* NULL until it has sent */
};

struct decoder {
    struct model *model;
    struct bus *bus;
    struct map channels; /* by the service's name */
    struct channel *by_tag[TAG_LIMIT];
    struct joiner joiner;
    struct camera_starts cameras[CAMERA_COUNT];
    struct supervisor supervisor;
    struct device_load load;
    enum era era;
    bool has_model;         /* a modelV2 has come */
    unsigned pid_changes;   /* see wiring_drop_stale_pids */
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
/* After the messages of each poll, even if there were none: joins hops and notices gaps. */
void decoder_settle(struct decoder *decoder);
