/* Every number of a capture under its dotted name: what comparisons list and budgets limit. */
#pragma once

#include "model/capture/capture_summary.h"

enum statistic {
    STATISTIC_COUNT,
    STATISTIC_MIN,
    STATISTIC_MEAN,
    STATISTIC_STD,
    STATISTIC_P50,
    STATISTIC_P90,
    STATISTIC_P95,
    STATISTIC_P99,
    STATISTIC_MAX,
    STATISTIC_NONE, /* a plain number */
};

/* Both NULL-terminated. A name ends in a statistic or in one of the plain endings. */
extern const char *const statistic_names[];
extern const char *const figure_plain_endings[];

#define FINDINGS_SUBJECT "findings"

enum direction {
    DIRECTION_UNKNOWN,
    LOWER_IS_BETTER,
    HIGHER_IS_BETTER,
};

enum figure_flag {
    FIGURE_VERSION_1 = 1,   /* a row of a comparison's `metrics` */
    FIGURE_SUMMARY = 2,     /* and of its `summary` */
    FIGURE_ADDED = 4,       /* a row of its `addedMetrics` */
    FIGURE_ALIAS = 8,       /* the same number as its `preferred` one */
    FIGURE_PRESENCE = 16,   /* has data if its subject was there at all */
    FIGURE_LEADING = 32,    /* says what the system did, so a change in it comes first */
    FIGURE_SUPPORTING = 64, /* says how evenly, or under what conditions */
    FIGURE_OBSERVER = 128,  /* says more about the polls than about the system */
    FIGURE_COUNT = 256,     /* grows with the length of a capture */
    FIGURE_RATE = 512,      /* of messages, which a healthy system holds all but exactly */
    FIGURE_LINGERS = 1024,  /* keeps its last value through a period without news */
    FIGURE_JUDGED = FIGURE_LEADING | FIGURE_SUPPORTING,
};

struct figure {
    const char *name;
    double value;      /* NaN without data */
    double alone;      /* the same without a process's children */
    double resolution; /* a smaller change may come from the way of measuring alone */
    double scatter;    /* its noise, roughly, from the spread of its samples; NaN if unknown */
    double *parts;     /* in no order: see analysis/capture/parts.h */
    size_t part_count;
    const char *unit;
    const char *preferred; /* names a better measure of the same thing; or NULL */
    enum statistic statistic;
    enum direction direction;
    unsigned flags;
    int pid; /* 0 unless it is a process's */
};

enum {
    FIGURE_LIMIT = 1000000,
    FEWEST_PARTS = 4, /* that tell a figure's noise */
};

/* All zero is an empty set. It owns its text. */
struct figures {
    struct map by_name; /* of struct figure */
    bool overflowed;    /* some were left out, for FIGURE_LIMIT */
    bool only_judged;
    bool counts_children;
    double seconds; /* that they cover */
    struct arena arena;
};

/* `frame` gives the latencies, stages, buffers and findings. It and `filter` may be NULL. */
void figures_gather(struct figures *figures, const struct capture_summary *summary,
                    const struct frame *frame, const struct summary_filter *filter);
/* The same for only those that a comparison judges. */
void figures_gather_judged(struct figures *figures, const struct capture_summary *summary,
                           const struct frame *frame);
/* Whether the name's first part is a service that has figures. */
bool figures_have_service(const struct figures *figures, const char *name);
/* For a count of findings, its kind and what follows; otherwise NULL. */
const char *figure_finding_kind(const struct figure *figure);
void figures_free(struct figures *figures);

static inline const struct figure *figures_find(const struct figures *figures, const char *name)
{
    return name ? map_get_text(&figures->by_name, name) : NULL;
}

/* The value to set beside `other`'s: without children, if the other could not count them. */
static inline double figure_value_beside(const struct figure *figure, const struct figures *other)
{
    return other->counts_children ? figure->value : figure->alone;
}

/* NaN if there is no such figure. */
static inline double figures_value(const struct figures *figures, const char *name)
{
    const struct figure *figure = figures_find(figures, name);

    return figure ? figure->value : NAN;
}
