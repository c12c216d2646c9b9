/* How a source tells the model about messages. This keeps the counts and raises the events. */
#pragma once

#include "model/topology/bus.h"

/* One message, received at `model->now`. */
void service_receive(struct model *model, struct service *service, nanos stamp, uint32_t bytes,
                     bool valid);
/* The id of the frame that the message just received is about. Ids should rise by one. */
void service_receive_frame_id(struct model *model, struct service *service, uint32_t id);
/* A message from before pipetop attached, which gives an age. False if a newer one is known. */
bool service_recall(const struct model *model, struct service *service, nanos stamp);
/* Messages may have been missed, through no fault of the publisher's. */
void service_lose_track(const struct model *model, struct service *service);
/* A queue's table of readers, as it is now. `evicted`: it was emptied for want of room. */
void service_count_slots(const struct model *model, struct service *service, int used,
                         bool evicted);
/* The table was emptied by a new publisher, and the usual readers are about to come back. */
void service_expect_readers(const struct model *model, struct service *service);

/* `started` is when the system was switched on, on the model's clock, if it is on. */
void bus_set_parked(const struct model *model, struct bus *bus, bool parked, nanos started);
/* What the services did while the system was starting is never held against them. */
void bus_set_starting(const struct model *model, struct bus *bus, bool starting);
/* Before and after each poll's messages. */
void bus_begin_round(const struct model *model, struct bus *bus);
void bus_end_round(const struct model *model, struct bus *bus);
