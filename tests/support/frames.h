/* Frames of a model that a test has filled, and their rows by name. */
#pragma once

#include "model/model.h"

/* Runs the rules, and replaces `*frame`, which may be NULL, with one that outlasts the model. */
void make_next_frame(struct model *model, const struct frame **frame);

/* These fail the test if there is no such row. */
const struct stage_row *stage_named(const struct frame *frame, const char *name);
const struct tracker_row *tracker_named(const struct frame *frame, const char *stage,
                                        const char *name);
const struct buffer_row *buffer_named(const struct frame *frame, const char *name);
const struct latency_row *latency_named(const struct frame *frame, const char *name);
