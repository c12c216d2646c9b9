/* A budget held against the running system. */
#pragma once

#include "model/model.h"

struct budget;

struct live_budget *live_budget_create(const struct budget *budget);
/* Once a frame: takes the figures over the window. `frame` is the model's snapshot. */
void live_budget_measure(struct live_budget *live, const struct model *model,
                         const struct frame *frame);
/* At each poll: claims a finding for each rule that was broken when last measured. */
void live_budget_claim(const struct live_budget *live, struct findings *findings);
/* Adds the rules that match nothing to what the frame could not check. */
void live_budget_cover(const struct live_budget *live, struct frame *frame);
void live_budget_free(struct live_budget *live);
