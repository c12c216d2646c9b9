/*
 * The answer to "why?", from findings and frames alone. why_begin is given the findings and what
 * was checked, why_measure the frames around the episodes, and why_conclude gives the verdicts.
 */
#pragma once

#include "analysis/why/coverage_tally.h"
#include "analysis/why/episodes.h"
#include "analysis/why/means.h"

enum {
    WHY_MEASURED_LIMIT = 64 /* episodes whose figures are sought out */
};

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
    nanos end; /* wall, of all that is known; 0 if that is `to` */
};

/* An episode and its explanation. */
struct answer {
    struct episode episode; /* without findings if nothing was wrong */
    struct focus focus;
    const char *process; /* the name of the one in focus */
    struct means troubled, healthy;
    enum why_verdict verdict;
    const char *text;
    const char *advice; /* what to try; or NULL */
};

struct why_report {
    nanos from, to;
    nanos recorded_from; /* wall: where a file begins, so that offsets can be given; else NEVER */
    struct frame *frame; /* findings by episode, coverage and events; it owns all the text */
    ARRAY(struct answer) answers; /* the worst first; there is always one */
    size_t episodes;              /* as many, or none */
    size_t first_note;            /* among the findings */
    const char *elsewhere; /* the first finding before the question narrowed them, if it did */
    size_t services, stages, watched; /* what there was to look at */
};

/* `log` has the findings and events; `latest` is at the question's end. Finishes the tally. */
struct why_report *why_begin(const struct why_question *question, const struct frame *log,
                             const struct frame *latest, struct coverage_tally *tally);
/* `previous` is the time of the frame before: a frame's figures describe the time between. */
void why_measure(struct why_report *report, const struct frame *frame, nanos previous);
void why_conclude(struct why_report *report);
void why_free(struct why_report *report);

static inline const struct finding_row *answer_findings(const struct why_report *report,
                                                        const struct answer *answer)
{
    return &report->frame->findings.items[answer->episode.first];
}
