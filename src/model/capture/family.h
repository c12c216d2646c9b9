/*
 * What the descendants of a manager's process use. A manager often starts a wrapper whose child
 * does the work, so the listed process alone says little.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/clock.h"

/* A process, and the nearest of its ancestors that a manager lists. */
struct kinship {
    int ancestor, pid;
};

typedef ARRAY(struct kinship) kinship_list;

struct descendant {
    int pid;
    nanos started;      /* on the model's clock; with the pid it identifies the process */
    double cpu_seconds; /* a running total, with that of the children that it has waited for */
    double rss_mib, pss_mib;
};

typedef ARRAY(struct descendant) descendant_list;

/* Of all the descendants together. */
struct family_usage {
    float cpu_percent; /* NaN without a reading before */
    float rss_mib, pss_mib;
    uint32_t count;
};

/* All zero is a family that has not been read yet. */
struct family {
    bool has_baseline;
    nanos since, time; /* of the first reading, and of the last */
    descendant_list members;
    double reaped_seconds;
    double counted_seconds; /* of members that ended, and that a parent's total will gain */
    double backlog_seconds; /* CPU time that came to light late, and is not in a sample yet */
};

struct model;

/* Replaces the list with the descendants of every process that a manager lists. */
void kinship_find(const struct model *model, kinship_list *list);

/*
 * Takes the members over. `reaped_seconds` is the CPU time of the children that the listed process
 * has itself waited for.
 */
struct family_usage family_update(struct family *family, descendant_list members,
                                  double reaped_seconds, nanos now);
void family_free(struct family *family);
