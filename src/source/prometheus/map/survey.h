/* The names in an endpoint's replies, by which a map is chosen, checked or guessed. */
#pragma once

#include "source/prometheus/map/metric_map.h"
#include "wire/prometheus_text.h"

enum {
    SURVEY_NAME_LIMIT = 10000
};

/* As its first sample has it. */
struct surveyed {
    const char *name;
    enum metrics_role role;
    bool is_untyped;
    word_list labels;
};

/* All zero is an empty one. */
struct survey {
    struct map names; /* of struct surveyed */
    struct arena arena;
};

/* A metrics_visitor, whose context is the survey. */
void survey_add(void *context, struct metrics_sample *sample);
void survey_free(struct survey *survey);

bool survey_has(const struct survey *survey, const char *pattern);
/* Whether a `when` line of the map holds or, if it has none, any metric that it names is there. */
bool survey_fits(const struct survey *survey, const struct metric_map *map);
/* Whether any line of the map reads that metric. */
bool survey_is_used(const struct surveyed *metric, const struct metric_map *map);
