/* The findings and events of a run of frames, each once; the latest FINDING_LOG_LIMIT of each. */
#pragma once

#include "model/frame.h"

enum {
    FINDING_LOG_LIMIT = 8192
};

typedef ARRAY(struct log_entry *) log_entries;

struct finding_log {
    struct map findings;   /* of struct log_entry */
    struct ring events;    /* of struct log_entry * */
    struct frame *slowest; /* holds the slowest items of all, and nothing else; or NULL */
    uint64_t frames;
    log_entries holding; /* the findings that held in the last frame */
    nanos last_time;     /* of that frame */
    struct frame *view;  /* NULL when out of date */
};

/* Sets of kinds, a bit for each. */
struct kind_set {
    kind_bits findings, events;
};

void finding_log_init(struct finding_log *log);
/* Returns the kinds of the findings that began, and of the events, in this frame. */
struct kind_set finding_log_add(struct finding_log *log, const struct frame *frame);
/* Good until the next finding_log_add. */
const struct frame *finding_log_frame(struct finding_log *log);
void finding_log_free(struct finding_log *log);
