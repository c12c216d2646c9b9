/* The findings and events of a run of frames, each once; the latest JOURNAL_LIMIT of each. */
#pragma once

#include "model/frame.h"

enum {
    JOURNAL_LIMIT = 8192
};

typedef ARRAY(struct journal_entry *) journal_entries;

struct journal {
    struct map findings; /* of struct journal_entry */
    struct ring events;  /* of struct journal_entry * */
    uint64_t frames;
    journal_entries holding; /* the findings that held in the last frame */
    nanos last_time;         /* of that frame */
    struct frame *view;      /* NULL when out of date */
};

/* Sets of kinds, a bit for each. */
struct kind_set {
    uint32_t findings, events;
};

void journal_init(struct journal *journal);
/* Returns the kinds of the findings that began, and of the events, in this frame. */
struct kind_set journal_add(struct journal *journal, const struct frame *frame);
/* Good until the next journal_add. */
const struct frame *journal_frame(struct journal *journal);
void journal_free(struct journal *journal);
