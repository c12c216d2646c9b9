/* The fields of messages that the user follows, as rows of a frame. */
#pragma once

#include "model/series.h"

struct field_row {
    const char *name, *source;
    double value;      /* in the newest message */
    const char *label; /* of an enum's value */
    double count, min, mean, p50, p95, max;
    double old_ms; /* the age of `value`, if the next message is overdue */
};

struct frame;
struct service;

/* The statistics cover `window`. */
void field_rows_add(const struct service *service, struct period window, struct frame *frame);
