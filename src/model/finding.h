/*
 * What is wrong, in words. Rules keep no state: at each poll they claim whatever holds just then.
 * A claim becomes a finding once it has been confirmed, and the finding ends only when the claim
 * has stayed away for FINDING_LINGER, so none flaps. No rule says what explains its finding: that
 * is for analysis/live/causes.h.
 */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "model/finding_kind.h"
#include "model/series.h"
#include "model/subject.h"

#define FINDING_LINGER (2 * SECOND)
enum {
    FINDING_LIMIT = 1024,
    FINDING_TEXT_LIMIT = 400,
    FINDING_ID_SIZE = 32,
};

struct finding_row {
    enum finding_kind kind;
    const char *subject;
    const char *source;
    int pid;
    nanos since; /* wall */
    nanos until; /* wall; 0 while it holds */
    const char *text;
    const char *cause; /* the subject of the row above that heads its story; NULL for that row */
    int tid;
    const char *id;         /* the same in every frame; NULL in a log of release 1.0.0 */
    const char *cause_id;   /* of the finding that explains this one, which may have ended */
    const char *worst_text; /* NULL if that is `text` */
    const char *advice;
    double share_percent;
    bool is_own, is_background;
};

struct claim {
    enum finding_kind kind;
    struct subject subject;
    nanos since;     /* monotonic, when the evidence says it began; 0 for now */
    nanos confirm;   /* how long it must be claimed without a break before it is shown */
    double severity; /* in any unit; the worst of a finding's claims is kept */

    /* How much of the subject's time (a cause) or output (a symptom) it takes, to 1; 0: unknown. */
    double share;
    bool is_own;        /* the evidence puts the fault in the subject, whatever its neighbours do */
    bool is_fed;        /* its input kept coming, so the fault is its own if nothing explains it */
    bool is_background; /* of a thread or process that matters only if it holds something up */
    bool is_warning;    /* nothing has come of it yet, so it explains nothing */
    bool is_fatal;      /* its system's watchdog is about to end that system on account of it */
    int thread;         /* the one thread of the subject that the evidence is about; or 0 */
    int culprit_pid;    /* of another process that the evidence names; 0 for none */
    int dependant_pid;  /* of a process that may be waiting for the subject; 0 for none */
    struct subject at;  /* the node or link to seek its cause from, if that is not the subject */
    const char *advice; /* static text; NULL for that of its kind */
};

/* A claim that is kept, and its words. */
struct statement {
    struct claim claim;
    char text[FINDING_TEXT_LIMIT];
};

struct finding {
    char id[FINDING_ID_SIZE];
    char cause_id[FINDING_ID_SIZE]; /* empty while nothing explains it */
    char *key, *name, *at_name;     /* its statements borrow the names */
    nanos since, first_claimed, last_claimed;
    bool confirmed;
    bool is_unseen; /* it is kept only because its source is lost */
    struct statement latest, worst;
    nanos held_at_worst, held_milder; /* as the worst one's kind, and as a milder kind since */
};

struct findings {
    nanos now, round_before; /* of the round of claims in progress or the last one, and before it */
    nanos epoch;             /* wall; sets this run's ids apart from another's in the same log */
    uint64_t opened;
    struct map open;  /* of struct finding */
    struct ring past; /* of struct finding *, in the order in which they ended */
};

struct frame;

void findings_init(struct findings *findings, nanos wall);
void findings_begin_round(struct findings *findings, nanos now);
/*
 * The text is a whole sentence that names its subject and gives the evidence, with no time. Of two
 * claims to one finding in a round, the stronger evidence stands.
 */
PRINTF_LIKE(3)
void findings_claim(struct findings *findings, const struct claim *claim, const char *format, ...);
/* Keeps the source's findings as they last stood, since nothing shows that they have ended. */
void findings_keep_unseen(struct findings *findings, const struct source_state *source);
void findings_end_round(struct findings *findings);
/* The open finding, confirmed or not, if that is its kind at present; or NULL. */
const struct finding *findings_find(const struct findings *findings, enum finding_kind kind,
                                    struct subject subject);
/* Whether that finding is being shown, for a rule that clears at another level than it fires. */
bool findings_hold(const struct findings *findings, enum finding_kind kind, struct subject subject);

/* Adds every finding that held in the period, unranked: see analysis/live/ranking.h. */
void findings_snapshot(const struct findings *findings, struct period period, nanos wall_offset,
                       struct frame *frame);
void findings_free(struct findings *findings);
