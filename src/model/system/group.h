/*
 * Control groups, each known by its path. Under cgroup v1 a process has a path for each controller,
 * and those that are spelled alike are one group here.
 */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "model/system/allowance.h"

enum {
    PLACE_SIZE = 128 /* of a group or a mount point, in a finding */
};

enum controller {
    CONTROLLER_CPU,
    CONTROLLER_MEMORY,
    CONTROLLER_TASKS,
    CONTROLLER_FREEZER,
    CONTROLLER_ACCOUNT, /* of CPU time */
    CONTROLLER_COUNT,
};

/* The limits are the tightest of its own and its parents'. */
struct group_row {
    const char *name;
    const char *unit;
    const char *state; /* "ok", "throttled", "full" or "frozen" */
    double cpu_percent, cpu_limit_percent, throttled_percent;
    double memory_mib, memory_limit_mib;
    double tasks, task_limit;
    double cpu_pressure, memory_pressure, io_pressure;
};

/* So much CPU time in each period. */
struct quota {
    double allowed_ms, period_ms; /* 0 if there is none */
};

/* What a quota has cost, smoothed over a second or two. */
struct throttling {
    nanos since;         /* 0 unless periods are being cut short */
    double cut_percent;  /* of the periods */
    double lost_percent; /* of the time */
};

struct cgroup {
    char *name, *unit;
    struct cgroup *parent; /* NULL for the root */
    unsigned controllers;  /* a bit for each that a process of interest is under, here or below */
    unsigned membered;     /* the same, for those that are here */

    /* NaN where unknown. */
    double cpu_percent, memory_mib, task_count;
    double cpu_pressure, memory_pressure, io_pressure; /* percent of the last 10 s */
    struct quota quota, real_time_quota;
    struct throttling throttling;
    struct allowance memory; /* what it holds that is no file's cache */
    struct allowance tasks;
    nanos evicting_since;            /* 0 unless its memory limit is making the kernel drop pages */
    double refetched_mib_per_second; /* of those, that were needed again */
    nanos killed_at;                 /* when the kernel last killed a member for memory; or 0 */
    bool counts_kills, is_frozen;
};

/* The groups that a process is in. All that are in the same ones share this. */
struct membership {
    struct cgroup *groups[CONTROLLER_COUNT]; /* NULL where there is none to be read */
    const char *name;                        /* of the one that says most; NULL for the root */
    const char *unit;
    bool is_hidden; /* one of them lies outside what is mounted here */
};

struct groups {
    struct map by_name;           /* of struct cgroup, parents first; the source owns them */
    struct quota real_time_quota; /* of each core */
};

struct model;
struct frame;

static inline struct quota quota_of_microseconds(double allowed, double period)
{
    return isfinite(allowed) && isfinite(period) && period > 0
               ? (struct quota){allowed / 1000, period / 1000}
               : (struct quota){0};
}

static inline double quota_percent(const struct quota *quota)
{
    return quota->period_ms > 0 ? 100 * quota->allowed_ms / quota->period_ms : NAN;
}

/* NULL for NULL. The parents follow from it. */
static inline const struct cgroup *membership_group(const struct membership *membership,
                                                    enum controller controller)
{
    return membership ? membership->groups[controller] : NULL;
}

/* Each chooses among a group and its parents, and gives NULL if none qualifies. */
const struct cgroup *group_most_throttled(const struct cgroup *group);
const struct cgroup *group_with_least_memory_left(const struct cgroup *group);
const struct cgroup *group_frozen(const struct cgroup *group);

/* Names it for a finding, as "camera.service" or "cgroup /a/b", in the space that there is. */
const char *group_title(const struct cgroup *group, char out[PLACE_SIZE]);
/* A parent that sets no limit has none. */
bool group_has_row(const struct cgroup *group);
void groups_snapshot(const struct model *model, struct frame *frame);
