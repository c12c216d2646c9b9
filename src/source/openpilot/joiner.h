/*
 * Follows each camera frame to the CAN bus, and gives the bus's chain its timings. Messages of
 * different services may come in any order, so their answers are kept and joined after each poll.
 */
#pragma once

#include "model/model.h"

/* The moments of a frame's way. Each hop runs from one to the next. */
enum milestone {
    AT_FRAME_START,
    AT_FRAME_END,
    AT_MODEL,
    AT_PLAN,
    AT_CONTROL,
    AT_SENDCAN,
    MILESTONE_COUNT,
};

struct joiner {
    struct model *model;
    const struct bus *bus;
    struct chain *chain;
    ARRAY(struct pending_item) pending;
    struct ring answers[MILESTONE_COUNT]; /* of struct answer, from AT_PLAN on */
    nanos modelled_end;                   /* the end of the last frame that the model took */
    nanos finished_end;                   /* the same, of the last one that is no longer pending */
    bool sendcan_first;                   /* controlsd sends it itself, before its controlsState */
};

void joiner_init(struct joiner *joiner, struct model *model, struct bus *bus);
void joiner_free(struct joiner *joiner);

/* All of these take stamps as they were sent. */
void joiner_add_camera(struct joiner *joiner, const struct service *service, uint32_t frame_id,
                       nanos start, nanos end);
void joiner_add_model(struct joiner *joiner, const struct service *service, uint32_t frame_id,
                      nanos end, nanos stamp);
/* `cause` is the stamp of the message that this one answers; a sendcan names none. */
void joiner_add_answer(struct joiner *joiner, const struct service *service,
                       enum milestone milestone, nanos cause, nanos stamp);

void joiner_settle(struct joiner *joiner);
