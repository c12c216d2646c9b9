/*
 * What is wrong, in words. Rules keep no state: at each poll they claim whatever holds just then.
 * A claim becomes a finding once it has been confirmed, and the finding ends only when the claim
 * has stayed away for FINDING_LINGER, so none flaps.
 */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "model/series.h"

enum finding_kind {
    FINDING_BOTTLENECK,
    FINDING_HUNG,
    FINDING_STARVED,
    FINDING_DROPPING,
    FINDING_SILENT,
    FINDING_SLOW,
    FINDING_INVALID,
    FINDING_PROCESS_DOWN,
    FINDING_RESTARTED,
    FINDING_CPU_CONTENTION,
    FINDING_BLOCKED,
    FINDING_SYSTEM_STALL,
    FINDING_PLACEMENT,
    FINDING_PACKET_DROPS,
    FINDING_LEAK,
    FINDING_SLOTS,
    FINDING_THERMAL,
    FINDING_MEMORY,
    FINDING_HIGH_LATENCY,
    FINDING_BUDGET,
    FINDING_KIND_COUNT,
};

extern const char *const finding_kind_names[]; /* NULL-terminated */

#define FINDING_LINGER (2 * SECOND)
enum {
    FINDING_LIMIT = 1024,
    FINDING_TEXT_LIMIT = 400
};

struct finding_row {
    enum finding_kind kind;
    const char *subject;
    const char *source;
    int pid;
    nanos since; /* wall */
    nanos until; /* wall; 0 while it holds */
    const char *text;
    const char *cause; /* the subject of the row above that explains this one; NULL for a cause */
};

struct claim {
    enum finding_kind kind;
    const char *subject;
    const char *source; /* a source's name; NULL for the machine and its processes */
    int pid;            /* the process behind the subject; 0 if none is known */
    nanos since;        /* monotonic, when the evidence says it began; 0 for now */
    nanos confirm;      /* how long it must be claimed without a break before it is shown */
    const char *cause;  /* the subject of a finding that the rule knows to explain this one */
    double severity;    /* in any unit; once over, a finding is told as it was at its worst */
};

struct finding {
    char *key; /* kind, source and subject, which identify it */
    enum finding_kind kind;
    char *subject, *source, *cause;
    int pid;
    nanos since, first_claimed, last_claimed;
    bool confirmed;
    double worst;
    char text[FINDING_TEXT_LIMIT], worst_text[FINDING_TEXT_LIMIT];
};

struct findings {
    nanos now;        /* of the round of claims in progress, or the last one */
    struct map open;  /* of struct finding */
    struct ring past; /* of struct finding *, in the order in which they ended */
};

struct model;
struct frame;

void findings_init(struct findings *findings);
void findings_begin_round(struct findings *findings, nanos now);
/* The text is a whole sentence that names its subject and gives the evidence, with no time. */
PRINTF_LIKE(3)
void findings_claim(struct findings *findings, const struct claim *claim, const char *format, ...);
void findings_end_round(struct findings *findings);
/* The open finding, confirmed or not; NULL if there is none. */
const struct finding *findings_find(const struct findings *findings, enum finding_kind kind,
                                    const char *source, const char *subject);
/* Whether that finding is being shown, for a rule that clears at another level than it fires. */
bool findings_hold(const struct findings *findings, enum finding_kind kind, const char *source,
                   const char *subject);

/* Adds every finding that held in the period, unranked: see analysis/live/causes.h. */
void findings_snapshot(const struct model *model, struct period period, struct frame *frame);
void findings_free(struct findings *findings);
