/*
 * A trace that is written as things happen. Events go on named rows in named groups, which become
 * threads and processes; spans that would overlap get a thread each. Times are monotonic.
 */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"
#include "output/trace/trace_lanes.h"
#include "output/trace/trace_spool.h"
#include "output/trace/trace_writer.h"

#define TIMELINE_OWN_GROUP "pipetop" /* sorts after the others */

enum {
    TIMELINE_ROW_LIMIT = 4096,
    TIMELINE_LANE_LIMIT = 32, /* spans of one row that may overlap */
};

struct timeline_row {
    const char *name;
    int pid;
    uint64_t taken; /* for whoever must remember how many samples it has written here */
    ARRAY(struct lane) lanes;
};

struct timeline {
    nanos origin;
    struct trace_writer writer;
    struct trace_spool *spool;
    struct map groups; /* of struct timeline_group */
    size_t row_count;
    int last_id;
    uint64_t dropped; /* events, since the trace last said so */
    struct arena arena;
};

bool timeline_open(struct timeline *timeline, const char *path, nanos origin, struct error *error);
/* Ends the file at that time and waits until it is written. */
bool timeline_close(struct timeline *timeline, nanos now, struct error *error);
/* Sends what has gathered on its way, with a word about what had to be dropped. */
void timeline_flush(struct timeline *timeline, nanos now);

/* NULL if there is none. */
struct timeline_row *timeline_find_row(const struct timeline *timeline, const char *group,
                                       const char *name);
/* Makes it if need be. NULL beyond the limit. The functions below take that too. */
struct timeline_row *timeline_row(struct timeline *timeline, const char *group, const char *name);

/*
 * Finds a thread of the row that is free for that time. False for a time before the origin, and
 * for an event that must be dropped.
 */
bool timeline_place(struct timeline *timeline, struct timeline_row *row, nanos start, nanos end,
                    struct trace_place *place);

/* These leave the event open, and return the writer of its members. */
struct json_writer *timeline_open_span(struct timeline *timeline, struct trace_place place,
                                       const char *name, nanos start, nanos end);
struct json_writer *timeline_open_point(struct timeline *timeline, struct trace_place place,
                                        char phase, const char *name, nanos time);
void timeline_close_event(struct timeline *timeline);

/* A span that has the name of its row. */
void timeline_add_span(struct timeline *timeline, struct timeline_row *row, nanos start, nanos end);
/* `text` may be NULL. What happened before the origin is shown there. */
void timeline_add_instant(struct timeline *timeline, struct timeline_row *row, const char *name,
                          nanos time, const char *text);

/* Counters of one row and one time, written as one event. Set the first three. */
struct counter_set {
    struct timeline *timeline;
    struct timeline_row *row;
    nanos time;
    struct json_writer *series; /* NULL until there is one */
};

/* Skips what is unknown. Tracy names a plot by its key alone, so the key should say everything. */
PRINTF_LIKE(3) void counter_set_put(struct counter_set *set, double value, const char *key, ...);
void counter_set_end(struct counter_set *set);
