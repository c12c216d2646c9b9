/* Tells causes from their victims. */
#pragma once

#include "model/frame.h"

/*
 * Orders the frame's findings: the likeliest cause, then its victims, then the next cause. Sets
 * each victim's `cause` to the subject of the finding that heads its group, and clears the others'.
 */
void causes_rank(struct frame *frame);

/* Whether the kind says that something is late, as opposed to why. */
bool finding_is_symptom(enum finding_kind kind);
