#include "output/columns/columns.h"

#include <inttypes.h>

#define ROW struct finding_row
static const struct column finding_columns[] = {
    {COLUMN("since", "SINCE", TIME, since, 8, 0, "when it began"), .identity = true},
    {COLUMN("until", "UNTIL", TIME, until, 8, 2, "when it last held; unknown while it holds")},
    {COLUMN("kind", "KIND", ENUM, kind, 14, 0, "what is wrong"), .names = &finding_types[0].name,
     .name_stride = sizeof *finding_types, .identity = true},
    {COLUMN("subject", "SUBJECT", PATH, subject, 12, 3, "a stage, service, process or metric"),
     .widest = 32, .identity = true},
    {DATA_COLUMN("source", TEXT, source, "the source that shows it"), .identity = true},
    {DATA_COLUMN("pid", INT, pid, "the process behind the subject")},
    {COLUMN("cause", "CAUSE", PATH, cause, 12, 4, "the subject of the finding that explains it"),
     .widest = 32},
    {COLUMN("text", "FINDING", TEXT, text, 36, 0, "the evidence, in words"), .widest = 255},
    {DATA_COLUMN("tid", INT, tid, "the thread behind the subject")},
    {DATA_COLUMN("id", TEXT, id, "the same in every frame, while its kind and start can change"),
     .identity = true},
    {DATA_COLUMN("causeId", TEXT, cause_id,
                 "the id of the finding that explains it, which may have ended")},
    {DATA_COLUMN("worstText", TEXT, worst_text, "the evidence at its worst, if that differs")},
    {DATA_COLUMN("advice", TEXT, advice, "what to try")},
    {DATA_COLUMN("sharePercent", FIXED, share_percent,
                 "how much of its subject's time or output it took, at worst")},
    {DATA_COLUMN("own", FLAG, is_own, "the evidence puts the fault in the subject itself")},
    {DATA_COLUMN("background", FLAG, is_background, "it matters only if it holds something up")},
};

const struct table finding_table = {TABLE("findings", "Findings", finding_columns)};
#undef ROW

char *finding_row_key(const struct finding_row *row)
{
    if (row->id)
        return xstrdup(row->id);
    return xformat("%d\n%" PRId64 "\n%s\n%s", (int)row->kind, row->since,
                   row->source ? row->source : "", row->subject);
}

#define ROW struct event_row
static const struct column event_columns[] = {
    {COLUMN("time", "TIME", TIME, time, 8, 0, "when it happened"), .identity = true},
    {COLUMN("kind", "KIND", ENUM, kind, 17, 0, "what happened"), .names = event_kind_names,
     .identity = true},
    {COLUMN("subject", "SUBJECT", TEXT, subject, 12, 0, "a service, or who wrote the log line"),
     .widest = 32, .identity = true},
    {COLUMN("count", "N", INT, count, 4, 1, "how many times it happened in that frame")},
    {COLUMN("text", "EVENT", TEXT, text, 20, 0, "the event, in words"), .widest = 255},
};

const struct table event_table = {TABLE("events", "Events", event_columns)};
