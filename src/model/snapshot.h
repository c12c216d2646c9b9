/* From the model to the plain rows of a frame. */
#pragma once

#include "model/model.h"

/*
 * Percentiles cover `window`; findings and events cover `news`. The findings are in no order. The
 * frame borrows the model's text, so it is good only until the model changes; frame_make_lasting
 * turns it into one that lasts.
 */
struct frame *model_snapshot(const struct model *model, struct period window, struct period news);

/* Its parts. Each adds rows, and latency rows over `window`. */
void services_snapshot(const struct model *model, const struct bus *bus, struct period window,
                       struct frame *frame);
void pipeline_snapshot(const struct model *model, const struct pipeline *pipeline,
                       struct period window, struct frame *frame);
