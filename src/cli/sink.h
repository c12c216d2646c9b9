/* Where running output goes: standard output, a log, or a file that is replaced each time. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "base/waitset.h"

struct sink {
    const char *path; /* NULL for standard output */
    bool replaces;
    int fd;
    bool is_empty;  /* nothing has been written there yet, or no header */
    bool is_torn;   /* the file ends in the middle of a line */
    bool is_closed; /* the reader went away, or a signal ended a write that was stuck */
};

bool sink_open(struct sink *sink, const char *path, bool replaces, struct error *error);
/* For logrotate. If it fails, the old file stays in use. */
bool sink_reopen(struct sink *sink, struct error *error);
bool sink_write(struct sink *sink, const struct strbuf *text, struct error *error);
/* As signals_sleep, and wakes too if the reader goes away. */
void sink_sleep(struct sink *sink, struct waitset *set);
/* Nothing has been written there yet, or it has been truncated since. */
bool sink_needs_header(const struct sink *sink);
void sink_close(struct sink *sink);
