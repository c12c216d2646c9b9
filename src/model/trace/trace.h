/*
 * A timeline that some program recorded. A reader adds events in any order; trace_settle then
 * pairs and sorts them, and may be called again after more have been added.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "model/trace/span.h"

enum {
    TRACE_SPAN_LIMIT = 100 * 1000 * 1000,
    TRACE_NAME_LIMIT = 1000 * 1000,
    TRACE_TRACK_LIMIT = 250 * 1000,
    TRACE_TEXT_LIMIT = 256 << 20, /* bytes of distinct names, ids and categories */
    TRACE_NAMELESS = 0,           /* the index of the name of an event that gave none */
};

/* What the figures leave out or cannot vouch for. */
enum irregularity {
    IRREGULAR_UNCLOSED,
    IRREGULAR_UNCLOSED_ASYNC,
    IRREGULAR_UNMATCHED_END,
    IRREGULAR_NO_DURATION,
    IRREGULAR_OVERLAP,
    IRREGULAR_BAD_TIME,
    IRREGULAR_NO_ID,
    IRREGULAR_NOT_AN_EVENT,
    IRREGULAR_DAMAGE,
    IRREGULARITY_COUNT,
};

enum trace_ending {
    TRACE_COMPLETE,
    TRACE_GROWING,
    TRACE_UNCLOSED,   /* after a whole event */
    TRACE_CUT,        /* inside one */
    TRACE_UNREADABLE, /* from some point on */
};

/* Bytes that need not end in a NUL. */
struct trace_text {
    const char *data;
    size_t length;
};

struct trace_name {
    uint32_t index;
    char text[];
};

struct trace_process {
    const char *id;
    const char *name; /* NULL if it was given none */
    int64_t sort_index;
    uint32_t index;
    struct map tracks; /* of struct track, by id */
};

/* One thread. */
struct track {
    struct trace_process *process;
    const char *id;
    const char *name; /* NULL if it was given none */
    int64_t sort_index;
    uint32_t index;
    span_list spans;  /* settled, they are outer first */
    bool has_halves;  /* begins or ends await pairing */
    struct map notes; /* those without arguments, by category */
};

/* What many events share, or few have. */
struct note {
    const char *category;
    const char *arguments; /* a JSON object as it was written, or NULL */
    const struct track *track;
    uint32_t index;
};

struct trace {
    const char *format;    /* for people */
    bool category_is_path; /* the writer gave each span's full path */
    /* Arguments, instants, counters and flows are kept until they have taken this many bytes. */
    size_t detail_budget;

    struct map names;     /* of struct trace_name */
    struct map processes; /* of struct trace_process, by id */
    ARRAY(struct track *) tracks;
    ARRAY(const struct note *) notes;
    span_list async_halves;
    span_list async_spans;
    span_list marks; /* instants, counters and flows */

    uint64_t events;
    uint64_t forgotten; /* spans, by trace_keep_newest */
    uint64_t abandoned; /* begins that their reader knew would never end */
    uint64_t irregular[IRREGULARITY_COUNT];
    enum trace_ending ending;
    nanos first, last; /* of the spans, once settled; 0 if there are none */

    const char *over_limit; /* which one, in words; from then on no event is kept */
    size_t held;            /* items in all the lists */
    size_t text_bytes, detail_bytes;
    struct arena arena, name_arena;
};

void trace_init(struct trace *trace, size_t detail_budget);
void trace_free(struct trace *trace);

/* These make what is not there yet. */
uint32_t trace_name(struct trace *trace, struct trace_text name);
struct trace_process *trace_process(struct trace *trace, struct trace_text id);
struct track *trace_track(struct trace *trace, struct trace_process *process, struct trace_text id);
uint32_t trace_note(struct trace *trace, struct track *track, struct trace_text category,
                    struct trace_text arguments);
/* Sets the name of a process or a track. */
void trace_rename(struct trace *trace, const char **name, struct trace_text text);

/* For whole spans, begins and ends. */
void trace_add_span(struct trace *trace, struct track *track, struct span span);
/* A begin or an end, on any thread, whose id tells which belong together. */
void trace_add_async(struct trace *trace, struct span half);
void trace_add_mark(struct trace *trace, struct span mark);

/* A span that never ended is given the duration that takes it to the end of the trace. */
void trace_settle(struct trace *trace);
/* Forgets all but the `count` spans that ended last, and what only they used. Settles. */
void trace_keep_newest(struct trace *trace, size_t count);

/* The track's name, else that of its process's main thread of the same id, else NULL. */
const char *trace_track_name(const struct trace *trace, const struct track *track);

static inline struct trace_text trace_text_of(const char *text)
{
    return (struct trace_text){text, strlen(text)};
}

/* Whether the span ends within `window` of the trace's end. A window of 0 takes any. */
static inline bool trace_ends_within(const struct trace *trace, const struct span *span,
                                     nanos window)
{
    return window == 0 || trace->last - span_end(span) < window;
}

static inline bool trace_wants_details(const struct trace *trace)
{
    return trace->detail_bytes < trace->detail_budget;
}

static inline const char *trace_name_at(const struct trace *trace, uint32_t index)
{
    return ((const struct trace_name *)map_at(&trace->names, index))->text;
}

static inline const struct note *trace_note_of(const struct trace *trace, const struct span *span)
{
    return trace->notes.items[span->note];
}
