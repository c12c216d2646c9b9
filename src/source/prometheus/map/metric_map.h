/* What an endpoint's metrics mean, as a map file says it. pipetop-maps(5) has the syntax. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

enum {
    MAP_FILE_LIMIT = 64 * 1024, /* bytes */
    MAP_KIND_LIMIT = 64,
    MAP_SELECTOR_LIMIT = 512,
    MAP_REQUEST_LIMIT = 8,
};

enum map_figure {
    MAP_IN,
    MAP_OUT,
    MAP_QUEUE,
    MAP_CAPACITY,
    MAP_DROPS,
    MAP_BUSY,
    MAP_TIME,
    MAP_WAIT,
    MAP_FIGURE_COUNT,
};

extern const char *const map_figure_names[]; /* NULL-terminated */

typedef ARRAY(const char *) word_list;

struct condition {
    const char *label, *pattern;
    bool is_negated;
};

typedef ARRAY(struct condition) condition_list;

/* The series of one name. A stage keeps a value for each selector of its kind. */
struct selector {
    const char *pattern;
    condition_list conditions;
    size_t formula;
    bool divides; /* it is below the line of a ratio */
};

/* One line that gives a figure. */
struct formula {
    enum map_figure figure;
    int line;
    size_t first, end; /* its selectors */
    double constant;   /* NaN unless it is a bare number */
    double scale;      /* to ms, or to a share of 1 */
    bool is_ratio;
    bool is_counted;   /* its series only rise, and what matters is by how much */
    bool is_rate;      /* its series are amounts a second */
    const char *items; /* NULL for those of the stage */
    const char *reason;
};

/* One `stage` line, and those under it. */
struct stage_kind {
    const char *name;
    int line;
    word_list templates; /* for a stage's name; the first whose labels a series has */
    word_list feeders;   /* templates for the names of stages or kinds */
    condition_list conditions;
    ARRAY(struct formula) formulas;
    ARRAY(struct selector) selectors;
    const char *items;
    double workers; /* NaN if unknown */
    bool is_on_demand;
};

static inline const struct formula *formula_of(const struct stage_kind *kind, size_t selector)
{
    return &kind->formulas.items[kind->selectors.items[selector].formula];
}

/* Each end names a stage or a kind. */
struct map_flow {
    const char *from, *to;
};

struct map_name {
    const char *name;
    int line;
};

struct metric_map {
    struct arena arena; /* owns all the rest */
    const char *name, *text;
    ARRAY(word_list) signs; /* it fits a reply that has all the names of any one of these */
    word_list requests, counters;
    word_list labels; /* all that it mentions */
    ARRAY(struct stage_kind) kinds;
    ARRAY(struct map_flow) flows;
    ARRAY(struct map_name) stage_names; /* that `flow` and `from` lines give outright */
};

/* `text` is UTF-8. NULL on failure, with the number of the line. */
struct metric_map *metric_map_parse(const char *name, const char *text, struct error *error);
/* Accepts NULL. */
void metric_map_free(struct metric_map *map);
