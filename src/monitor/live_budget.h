/* A budget held against the running system. */
#pragma once

#include "base/error.h"
#include "model/model.h"

/* Reads the budget file, and the baseline capture that its relative rules need (may be NULL). */
struct budget *live_budget_load(const char *path, const char *baseline_path, struct error *error);
void live_budget_unload(struct budget *budget);

struct live_budget *live_budget_create(const struct budget *budget);
/* Once a frame: takes the figures over the window. `frame` is the model's snapshot. */
void live_budget_measure(struct live_budget *live, const struct model *model,
                         const struct frame *frame);
/* At each poll: claims a finding for each rule that was broken when last measured. */
void live_budget_claim(const struct live_budget *live, struct findings *findings);
void live_budget_free(struct live_budget *live);
