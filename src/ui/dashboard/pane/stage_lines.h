/* Which stages and trackers get a line of the Stages pane, and in what order. */
#pragma once

#include "model/frame.h"
#include "output/table/table.h"

struct stage_line {
    struct stage_row stage;
    struct tracker_row tracker;         /* all unknown for a line that has none */
    const struct tracker_row *original; /* the frame's own; NULL for none */
    int rank;
    bool is_continuation; /* it is not its stage's first */
};

/* A stage that is nothing but its trackers has them all in any case. */
enum tracker_choice {
    ONE_TRACKER,
    TRACKERS_SHOWN_NOWHERE_ELSE,
    EVERY_TRACKER,
};

struct ranked_stage {
    const struct stage_row *row;
    int rank; /* trouble is highest, and then the order is that of the flow */
};

/* All zero is empty. */
struct stage_lines {
    const struct frame *frame; /* borrowed */
    ARRAY(struct ranked_stage) stages;
    ARRAY(struct stage_line) list;
    struct arena names;
    size_t source_hint;
};

void stage_lines_take_frame(struct stage_lines *lines, const struct frame *frame);
size_t stage_lines_count(const struct stage_lines *lines, enum tracker_choice choice);
/* With as many trackers of each stage as fit in `room` lines. `table` describes a line. */
void stage_lines_make(struct stage_lines *lines, enum tracker_choice choice, size_t room,
                      const struct table *table, const char *filter);
void stage_lines_free(struct stage_lines *lines);
