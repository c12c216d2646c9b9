/* How figures are made: a measure is what a distribution's figures have in common. */
#pragma once

#include "analysis/capture/figures.h"

#define ONLY(statistic) (1U << STATISTIC_##statistic)
#define PLAIN ONLY(NONE)
#define COMPARED_STATISTICS (ONLY(COUNT) | ONLY(P50) | ONLY(P95) | ONLY(MAX))

struct measure {
    const char *name[3];      /* parts, joined by dots; it may end early */
    const char *preferred[3]; /* likewise */
    const char *unit;         /* NULL to go by the end of the name */
    enum direction direction;
    double resolution; /* at least its unit's is used */
    /* For each flag, the statistics that carry it. */
    unsigned version_1, summary, added, presence, leading, supporting;
    unsigned flags;                   /* that all of them carry */
    const struct distribution *alone; /* the values without a process's children, if it has any */
    int pid;
};

/* A name that is already taken keeps its first figure. */
void figures_add_plain(struct figures *figures, const struct measure *measure, double value);
/* `samples` is NaN where the source does not say how many lie behind the statistics. */
void figures_add_distribution(struct figures *figures, const struct measure *measure,
                              const struct distribution *values, double samples);

/* The parts of figures_gather. */
void figures_add_service(struct figures *figures, const struct capture_summary *summary,
                         const struct service_summary *service);
void figures_add_processes(struct figures *figures, const struct capture_summary *summary);
void figures_add_frame(struct figures *figures, const struct frame *frame,
                       const struct summary_filter *filter);
