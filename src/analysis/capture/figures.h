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

/* All NULL-terminated. A name ends in a statistic or in one of the plain endings. */
extern const char *const statistic_names[];
extern const char *const figure_plain_endings[];
extern const char *const figure_process_measures[];

#define FINDINGS_SUBJECT "findings"

enum direction {
    DIRECTION_UNKNOWN,
    LOWER_IS_BETTER,
    HIGHER_IS_BETTER,
};

enum figure_flag {
    FIGURE_VERSION_1 = 1, /* a row of a comparison's `metrics` */
    FIGURE_SUMMARY = 2,   /* and of its `summary` */
    FIGURE_ADDED = 4,     /* a row of its `addedMetrics` */
    FIGURE_HEADLINE = 8,  /* shown to people whenever it changed */
    FIGURE_ALIAS = 16,    /* the same number as its `preferred` one */
    FIGURE_PRESENCE = 32, /* has data if its subject was there at all */
};

struct figure {
    const char *name;
    double value;      /* NaN without data */
    double samples;    /* behind the value; NaN if that does not apply */
    double resolution; /* a smaller change may come from the way of measuring alone */
    const char *unit;
    const char *preferred; /* names a better measure of the same thing; or NULL */
    enum statistic statistic;
    enum direction direction;
    unsigned flags;
    int pid; /* 0 unless it is a process's */
};

enum {
    FIGURE_LIMIT = 1000000
};

/* All zero is an empty set. It owns its text. */
struct figures {
    struct map by_name; /* of struct figure */
    bool overflowed;    /* some were left out, for FIGURE_LIMIT */
    struct arena arena;
};

/* `frame` gives the latencies, stages, buffers and findings. It and `filter` may be NULL. */
void figures_gather(struct figures *figures, const struct capture_summary *summary,
                    const struct frame *frame, const struct summary_filter *filter);
/* Whether the name's first part is a service that has figures. */
bool figures_have_service(const struct figures *figures, const char *name);
/* For a count of findings, its kind and what follows; otherwise NULL. */
const char *figure_finding_kind(const struct figure *figure);
void figures_free(struct figures *figures);

static inline const struct figure *figures_find(const struct figures *figures, const char *name)
{
    return name ? map_get_text(&figures->by_name, name) : NULL;
}

/* NaN if there is no such figure. */
static inline double figures_value(const struct figures *figures, const char *name)
{
    const struct figure *figure = figures_find(figures, name);

    return figure ? figure->value : NAN;
}
