/* Which stages and trackers get a line of the Stages pane, and in what order. */
#pragma once

#include "model/frame.h"
#include "output/table/listing.h"

struct stage_line {
    struct stage_row stage;
    struct tracker_row tracker;         /* all unknown for a line that has none */
    const struct tracker_row *original; /* the frame's own; NULL for none */
    int rank;
};

/* A stage that is nothing but its trackers has them all in any case. */
enum tracker_choice {
    ONE_TRACKER,
    TRACKERS_SHOWN_NOWHERE_ELSE,
    EVERY_TRACKER,
};

struct ranked_stage {
    const struct stage_row *row;
    const char *owner; /* the word that its trackers' labels leave out; or NULL */
    int rank;          /* trouble is highest, and then the order is that of the flow */
};

typedef ARRAY(struct ranked_stage) ranked_stages;

/* What a line would be made of. Only those that are listed become lines. */
struct line_candidate {
    const struct ranked_stage *stage;
    const struct tracker_row *tracker; /* NULL for none */
    const char *name;                  /* stands in for its label while they are cut by that */
};

/* All zero is empty. */
struct stage_lines {

    const struct frame *frame; /* held */
    ranked_stages stages;
    ARRAY(struct line_candidate) candidates;
    struct listing listed; /* of candidates */
    ARRAY(struct stage_line) list;
    struct arena names;
};

/*
 * False if its stages are those of the frame that is held, as between two scrapes of a large
 * endpoint. The lines then stand as they are.
 */
bool stage_lines_take_frame(struct stage_lines *lines, const struct frame *frame);
size_t stage_lines_count(const struct stage_lines *lines, enum tracker_choice choice);
/* With as many trackers of each stage as fit in `room` lines. `table` describes a line. */
void stage_lines_choose(struct stage_lines *lines, enum tracker_choice choice, size_t room,
                        const struct table *table, const char *filter);
/* Keeps the `most` chosen that come first by a column of a line, or by rank. Returns how many went.
 */
size_t stage_lines_cut(struct stage_lines *lines, size_t most, struct ordering ordering);
/* Fills `list` from those that are left. */
void stage_lines_make(struct stage_lines *lines);
void stage_lines_free(struct stage_lines *lines);
