/*
 * Carries a trace to its file on a worker, so that the loop never waits for the disk. What has
 * been sent can be read at once, and is synced every few seconds.
 */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

enum {
    TRACE_SPOOL_LIMIT = 16 << 20 /* bytes that may wait for the disk */
};

/* Never replaces a file; gzips if the name ends in .gz. NULL on failure. */
struct trace_spool *trace_spool_open(const char *path, struct error *error);

/* Takes the text, and leaves it empty. */
void trace_spool_send(struct trace_spool *spool, struct strbuf *text);
/* False while the disk is too far behind, and for good once a write has failed. */
bool trace_spool_has_room(const struct trace_spool *spool);
/* False once a write has failed. */
bool trace_spool_check(const struct trace_spool *spool, struct error *error);

/* Sends the last text, waits until all is on the disk, and frees the spool. */
bool trace_spool_close(struct trace_spool *spool, struct strbuf *text, struct error *error);
