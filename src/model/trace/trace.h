/*
 * A timeline that some program recorded. A reader adds events in any order; trace_settle then
 * pairs and sorts them, and may be called again after more have been added.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "model/trace/span.h"

#define TRACE_FRAME_CATEGORY "pipetop.frame" /* of the instants that stand for frames in JSON */
/* Threads that are further apart than this, with nothing between them, are on different clocks. */
#define TRACE_CLOCK_GAP (86400 * SECOND)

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
    IRREGULAR_NOT_A_ROW,
    IRREGULAR_OWN_CLOCK,
    IRREGULAR_MISSING_FRAME,
    IRREGULARITY_COUNT,
};

enum trace_ending {
    TRACE_COMPLETE,
    TRACE_GROWING,
    TRACE_UNCLOSED,   /* after a whole event */
    TRACE_CUT,        /* inside one */
    TRACE_UNREADABLE, /* from some point on */
    TRACE_DISCONNECTED,
    TRACE_BEHIND, /* a profiler had more to send than could be read in time */
};

/* Bytes that need not end in a NUL. */
struct trace_text {
    const char *data;
    size_t length;
};

struct trace_name {
    uint32_t index; /* its own, or that of the name which has taken its place */
    char text[];
};

/* A name that a reader uses often. It saves looking the text up for every span. */
struct cached_name {
    const char *text;
    uint32_t index;
    uint32_t era; /* of the trace's names when `index` was found; 0 before that */
};

/* One turn of the program's main loop. */
struct trace_frame {
    uint64_t number;
    nanos start, end;
    nanos held_from; /* its spans that ended before this have been forgotten */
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
    nanos shift;      /* added to its times, if it has a clock of its own */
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
    bool is_live;          /* it comes from a profiler, so spans are open as a matter of course */
    bool category_is_path; /* the writer gave each span's full path */
    /* Arguments, instants, counters and flows are kept until they have taken this many bytes. */
    size_t detail_budget;

    struct map names;     /* of struct trace_name */
    struct map processes; /* of struct trace_process, by id */
    ARRAY(struct track *) tracks;
    ARRAY(struct note *) notes;
    span_list async_halves;
    span_list async_spans;
    span_list marks;                  /* instants, counters and flows */
    ARRAY(struct trace_frame) frames; /* by start, once settled */

    uint64_t events;
    uint64_t forgotten; /* spans, by trace_keep_newest */
    nanos horizon;      /* before it only slow frames have been kept; INT64_MIN if all has */
    uint64_t abandoned; /* begins that their reader knew would never end */
    uint64_t irregular[IRREGULARITY_COUNT];
    enum trace_ending ending;
    nanos first, last; /* of the spans, once settled; 0 if there are none */

    const char *over_limit; /* which one, in words; from then on no event is kept */
    size_t held;            /* items in all the lists */
    size_t text_bytes, detail_bytes;
    uint32_t name_era; /* moves on whenever the indices of names change */
    bool has_replaced_names;
    struct arena arena, name_arena, detail_arena;
};

void trace_init(struct trace *trace, size_t detail_budget);
void trace_free(struct trace *trace);
/* Makes `copy` a trace of its own, in which everything has the same index. */
void trace_copy(struct trace *copy, const struct trace *trace);

/* These make what is not there yet. */
uint32_t trace_name(struct trace *trace, struct trace_text name);
struct trace_process *trace_process(struct trace *trace, struct trace_text id);
struct track *trace_track(struct trace *trace, struct trace_process *process, struct trace_text id);
uint32_t trace_note(struct trace *trace, struct track *track, struct trace_text category,
                    struct trace_text arguments);
/* Sets `over_limit` if so many names, or bytes of them, are too many for one trace. */
void trace_limit_names(struct trace *trace, size_t count, size_t bytes);
/* For a name that was not known at first: from the next settling on, its spans have the other. */
void trace_replace_name(struct trace *trace, struct trace_text stand_in, struct trace_text name);
/* Sets the name of a process or a track. */
void trace_rename(struct trace *trace, const char **name, struct trace_text text);

/* For whole spans, begins and ends. */
void trace_add_span(struct trace *trace, struct track *track, struct span span);
/* A begin or an end, on any thread, whose id tells which belong together. */
void trace_add_async(struct trace *trace, struct span half);
void trace_add_mark(struct trace *trace, struct span mark);
void trace_add_frame(struct trace *trace, uint64_t number, nanos start, nanos end);

/* A span that never ended is given the duration that takes it to the end of the trace. */
void trace_settle(struct trace *trace);
/*
 * Forgets all but the `count` spans that ended last, and what only they used. Up to half as many
 * again are spared because they lie in the slowest frames. Settles.
 */
void trace_keep_newest(struct trace *trace, size_t count);
/* Keeps a trace that grows fast between `count` and twice that, and within its other limits. */
void trace_make_room(struct trace *trace, size_t count);
/* Part of settling: moves threads with another clock beside the rest. True if any moved. */
bool trace_align_clocks(struct trace *trace);
/* The lists of the tracks, then the others; NULL after the last. */
span_list *trace_list_at(struct trace *trace, size_t index);

/* The median duration of the frames; 0 if there are none. */
nanos trace_usual_frame(const struct trace *trace);

/* The track's name, else that of its process's main thread of the same id, else NULL. */
const char *trace_track_name(const struct trace *trace, const struct track *track);

static inline struct trace_text trace_text_of(const char *text)
{
    return (struct trace_text){text, strlen(text)};
}

/* Whether the span ends after the horizon, and within `window` of the end unless that is 0. */
static inline bool trace_ends_within(const struct trace *trace, const struct span *span,
                                     nanos window)
{
    return span_end(span) >= trace->horizon &&
           (window == 0 || trace->last - span_end(span) < window);
}

static inline nanos frame_duration(const struct trace_frame *frame)
{
    return frame->end - frame->start;
}

static inline bool frame_is_slow(const struct trace_frame *frame, nanos usual)
{
    return frame_duration(frame) - usual > usual / 2;
}

/* Whether any of its spans are still there. */
static inline bool frame_is_held(const struct trace_frame *frame)
{
    return frame->held_from <= frame->end;
}

static inline uint32_t trace_cached_name(struct trace *trace, struct cached_name *name)
{
    if (name->era != trace->name_era) {
        name->index = trace_name(trace, trace_text_of(name->text));
        name->era = trace->name_era;
    }
    return name->index;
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
