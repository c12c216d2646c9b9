/* What the rules about processes share. */
#pragma once

#include "base/strbuf.h"
#include "model/model.h"
#include "model/system/inspection.h"

/* An end or a restart is over at once, so it is shown for this long. */
#define END_SHOWN_FOR (10 * SECOND)

static inline struct claim claim_on(const struct process *process, enum finding_kind kind,
                                    nanos since)
{
    return (struct claim){
        kind, subject_of_process(process->row.name, process->row.pid), .since = since,
        .is_background = !process->row.watched && process->inspection->reasons & INSPECT_STAGE};
}

/* Frees the text. */
static inline void claim_text(struct findings *findings, const struct claim *claim,
                              struct strbuf *text)
{
    findings_claim(findings, claim, "%s", strbuf_text(text));
    strbuf_free(text);
}

/* A finding is raised at the first level, and holds until it falls below the second. */
static inline bool claim_reaches(const struct findings *findings, const struct claim *claim,
                                 double value, const double levels[2])
{
    return value >= levels[0] ||
           (value >= levels[1] && findings_hold(findings, claim->kind, claim->subject));
}

static inline void add_who(struct strbuf *text, const struct process *process, int tid,
                           const char *thread)
{
    strbuf_add_text(text, process->row.name);
    if (tid != process->row.pid)
        strbuf_format(text, " (thread %s)", thread);
}

static inline void add_group(struct strbuf *text, const struct cgroup *group)
{
    char title[PLACE_SIZE];

    strbuf_add_text(text, group_title(group, title));
}
