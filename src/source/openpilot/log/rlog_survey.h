/* What one pass over a log tells about it, which playing it needs to know beforehand. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

struct segment {
    char *path;
    char *flaw;        /* why it ends early, or NULL */
    nanos start, end;  /* of the bulk of its messages; a stamp outside is a stray */
    nanos disorder;    /* the most that a message is older than one before it */
    nanos wall_offset; /* 0 if it does not say */
    bool thinned;
    int number;                      /* in its route; -1 if unknown */
    char *version, *commit, *branch; /* of the software; each may be NULL */
    bool dirty;
};

/* Reads the whole file, in little memory. Fails if it holds no message with a time. */
bool segment_survey(struct segment *segment, const char *path, struct error *error);
void segment_free(struct segment *segment);

static inline bool segment_covers(const struct segment *segment, nanos stamp)
{
    return stamp >= segment->start && stamp <= segment->end;
}
