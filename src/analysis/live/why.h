/*
 * The short answer to "why?", from findings and frames alone. why_begin chooses what to explain,
 * why_measure is shown the frames around it, and why_conclude gives the verdict.
 */
#pragma once

#include "model/frame.h"

enum why_verdict {
    WHY_ALL_WELL,
    WHY_CAUSE,
    WHY_CANNOT_TELL,
    WHY_ELSEWHERE, /* the row that was asked about is well, and something else is not */
};

extern const char *const why_verdict_names[];

struct why_question {
    nanos from, to;      /* wall */
    const char *subject; /* these two narrow it to one row; NULL and 0 for everything */
    int pid;
};

struct mean {
    double sum;
    size_t count;
};

enum why_figure {
    WHY_RUNNING, /* of the process, in percent of one core */
    WHY_WAITING,
    WHY_BLOCKED,
    WHY_CPU, /* of the machine */
    WHY_MEMORY,
    WHY_DISK_MS,
    WHY_TEMPERATURE,
    WHY_FIGURE_COUNT,
};

struct why_report {
    nanos from, to;
    struct frame *frame; /* ranked findings, and the events near the first; it owns all the text */
    size_t story_length; /* the first finding and its victims */
    nanos trouble_from, trouble_to;
    const char *elsewhere; /* the first finding before the question narrowed them, if it did */
    size_t services, stages, watched; /* what there was to look at */

    int pid; /* the process whose time is accounted for; -1 for none */
    const char *process;
    struct mean troubled[WHY_FIGURE_COUNT], healthy[WHY_FIGURE_COUNT];

    enum why_verdict verdict;
    const char *conclusion;
};

/* `log` holds findings and events. `latest` is the frame at the question's end. */
struct why_report *why_begin(const struct why_question *question, const struct frame *log,
                             const struct frame *latest);
/* `previous` is the time of the frame before: a frame's figures describe the time between. */
void why_measure(struct why_report *report, const struct frame *frame, nanos previous);
void why_conclude(struct why_report *report);
void why_free(struct why_report *report);

/* NaN if it was never known. */
double why_mean(const struct mean figures[WHY_FIGURE_COUNT], enum why_figure figure);
/* What the other three leave of one core. */
double why_asleep(const struct mean figures[WHY_FIGURE_COUNT]);
