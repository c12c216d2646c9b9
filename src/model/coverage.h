/*
 * What could be checked, and what could not. "All well" needs a measure of progress for everything
 * that was named, so finding nothing wrong is not enough for it.
 */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/strbuf.h"

enum {
    COVERAGE_LIMIT = 1024 /* rows of each list in a frame; half are kept for essential ones */
};

struct coverage_row {
    const char *subject; /* a source, a process, or a name that the user gave */
    const char *what;    /* of it: "its progress", "its CPU quota" */
    const char *reason;  /* a clause: why that was not checked, or else what was seen */
    const char *remedy;  /* a command to the user: what would help; or NULL */
    int pid;
    bool is_essential; /* it is the measure of progress, so "All well" depends on it */
    bool is_early;     /* a few more readings may be all that is missing */
};

typedef ARRAY(struct coverage_row) coverage_list;

struct frame;

/* Borrows the row's text, as a snapshot does. The format gives the reason. */
PRINTF_LIKE(4)
void coverage_add(struct frame *frame, coverage_list *list, struct coverage_row row,
                  const char *format, ...);
#define coverage_checked(frame, ...) coverage_add(frame, &(frame)->checked, __VA_ARGS__)
#define coverage_unchecked(frame, ...) coverage_add(frame, &(frame)->unchecked, __VA_ARGS__)

/* Whether some progress was measured, and none that matters went unmeasured. */
bool coverage_is_whole(const struct frame *frame);
/* The row that best says why it is not; NULL if there is none, as when nothing is watched. */
const struct coverage_row *coverage_chief_gap(const struct frame *frame);
/* Its subject, with the pid if it has one. */
void coverage_add_name(const struct coverage_row *row, struct strbuf *out);
/* A gap in full: whose it is, of what, why, and what would help. */
void coverage_describe(const struct coverage_row *gap, struct strbuf *out);
/* Names what has a measure of progress: "bus, gzip and 3 more". */
void coverage_add_subjects(const struct frame *frame, struct strbuf *out);
