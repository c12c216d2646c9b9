/* The coverage of a run of frames, from that of each. */
#pragma once

#include "model/frame.h"

/* All zero is an empty tally. */
struct coverage_tally {
    struct map entries;
    size_t frames;
    struct arena arena;
};

/* Frames come in order of time. */
void coverage_tally_add(struct coverage_tally *tally, const struct frame *frame);
/* Gives the frame its own copy of the rows that hold for the whole run. Frees the tally. */
void coverage_tally_finish(struct coverage_tally *tally, struct frame *frame);
