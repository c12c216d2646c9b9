/* The live analysis as a whole: from what the sources have put in the model, to ranked findings. */
#pragma once

#include "model/model.h"

/* Takes up new readings of links. Cheap if there are none; none may be skipped. */
void analysis_follow(struct model *model);
/* A round of claims: begin runs every rule, and end finds the causes. More may come between. */
void analysis_begin_round(struct model *model);
void analysis_end_round(struct model *model);
/* A frame with its findings ranked. It borrows from the model, as in model/snapshot.h. */
struct frame *analysis_frame(const struct model *model, struct period window, struct period news);
