/* The processes to watch closely, and who asked for each. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/map.h"
#include "model/system/pid_space.h"

enum watch_origin {
    WATCH_EXPLICIT, /* --pid */
    WATCH_COMMAND,  /* started by `capture`, or a descendant of that */
    WATCH_MANAGER,  /* listed by a process manager */
    WATCH_SERVER,   /* a pipeline's server on this machine */
};

enum {
    WATCH_LIMIT = 1024,
    WATCH_NAME_LIMIT = 128 * 4 + 1
};

struct watch {
    enum watch_origin origin;
    int pid;    /* a manager keeps listing the pid of a process that died */
    char *name; /* the manager's for it; otherwise NULL */

    /* For WATCH_EXPLICIT, once the process has been seen. */
    const char *asked; /* the one of the watchlist's names that it has; NULL if named by pid */
    char *last_name;
    uint64_t start_ticks;

    /* On the manager's word; for WATCH_EXPLICIT, as /proc shows it. */
    bool running, should_run;
    int exit_code;      /* of its last death; negative for a signal */
    bool exit_is_known; /* so 0 means success, and not that nothing was told */
    nanos down_since;   /* 0 unless it should run and does not */
    nanos restarted_at; /* 0 if it never came back under another pid */
    int previous_pid;
    int listed_pid; /* as the manager has it; `pid` is 0 if that is not this machine's */
};

struct watchlist {
    ARRAY(struct watch) watches;
    ARRAY(const char *) names; /* borrowed; every process that has one is watched */
    struct pid_space space;
    ARRAY(struct process *) inspected; /* see model/system/inspection.h */
    struct map thread_owners;          /* see model/system/thread_owner.h */
    bool owners_asked;                 /* one of those has not been looked up yet */
};

/* Does nothing if that origin already watches the pid, or beyond WATCH_LIMIT. */
void watchlist_add(struct watchlist *list, enum watch_origin origin, int pid);
/* A process that the user named, and whose end pipetop itself has collected. */
void watchlist_add_ended(struct watchlist *list, int pid, const char *name, int exit_code,
                         nanos now);
void watchlist_remove(struct watchlist *list, enum watch_origin origin, int pid);

struct managed_process {
    const char *name;
    int pid;
    bool running, should_run;
    int exit_code;
};

/* Replaces the manager's entries, carrying each name's history over. */
void watchlist_set_managed(struct watchlist *list, const struct managed_process *processes,
                           size_t count, nanos now);

/* After `space` has changed. */
void watchlist_translate(struct watchlist *list);

/* The running entry for a pid, one with a name first; or NULL. */
const struct watch *watchlist_find(const struct watchlist *list, int pid);
/* Whether the user named it, or the command that it belongs to. */
static inline bool watch_is_users(const struct watch *watch)
{
    return watch->origin == WATCH_EXPLICIT || watch->origin == WATCH_COMMAND;
}

static inline bool watchlist_has_server(const struct watchlist *list, int pid)
{
    const struct watch *watch = watchlist_find(list, pid);

    return watch && watch->origin == WATCH_SERVER;
}

/* The name that it was given, or else its own; NULL if neither is known. */
const char *watch_name(const struct watch *watch);
void watchlist_free(struct watchlist *list);
