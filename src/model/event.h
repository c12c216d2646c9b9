/* Things that happened once. Unlike findings they are never debounced. */
#pragma once

#include "base/alloc.h"
#include "model/series.h"

enum event_kind {
    EVENT_FRAME_SKIP,
    EVENT_FRAME_REPEAT,
    EVENT_GAP,
    EVENT_INVALID_MESSAGE,
    EVENT_READER_RESET,
    EVENT_PUBLISHER_RESTART,
    EVENT_ALERT,
    EVENT_LOG,
    EVENT_LATE_CYCLE,
    EVENT_KIND_COUNT,
};

extern const char *const event_kind_names[]; /* NULL-terminated */

enum {
    EVENT_LIMIT = 4096,
    EVENT_TEXT_LIMIT = 400
};

struct event_row {
    nanos time; /* wall */
    enum event_kind kind;
    const char *subject;
    const char *text;
    int count; /* above 1 when repeats were folded into it */
};

struct event {
    nanos noted; /* the model's time when it was added */
    nanos time;  /* monotonic; when it happened */
    enum event_kind kind;
    int count;
    char *subject, *text;
};

struct model;
struct frame;

/*
 * An exact repeat of an event that no frame has shown yet only raises its count. Log lines are
 * dropped when the model is redacted.
 */
PRINTF_LIKE(5)
void event_add(struct model *model, enum event_kind kind, nanos time, const char *subject,
               const char *format, ...);

/* Adds the events noted in the period, in the order in which they happened. */
void events_snapshot(const struct model *model, struct period period, struct frame *frame);
void events_free(struct model *model);
