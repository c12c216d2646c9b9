/*
 * Finds a route's logs by their names. A device keeps ROUTE--N/rlog.zst, and downloads are named
 * ROUTE/N/rlog.zst or ROUTE--N--rlog.zst. Each of these may be a qlog, and compressed or not.
 */
#pragma once

#include "base/arena.h"
#include "source/source.h"

struct found_log {
    const char *path;
    const char *route; /* its name; empty if the path does not say */
    int segment;       /* -1 if the path does not say */
    bool is_qlog;
    bool named; /* by the user, rather than found in a folder */
};

/* All zero is an empty list. It owns its text. */
struct found_logs {
    ARRAY(struct found_log) list;
    struct arena arena;
};

/* Whether the path is a segment's folder, a route's, or what its segments' names begin with. */
enum gathering rlog_gathers(const char *path);
/* One log for each segment that the paths name or hold. Free the list even if this fails. */
bool rlog_find(struct found_logs *logs, const char *const *paths, size_t count,
               struct error *error);
void found_logs_free(struct found_logs *logs);
