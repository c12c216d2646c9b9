/* What one round of replies says of each stage that a map finds in them. */
#pragma once

#include "base/array.h"
#include "source/prometheus/map/metric_map.h"
#include "source/prometheus/map/pattern.h"

enum {
    TALLY_STAGE_LIMIT = 2000,
    TALLY_LABEL_LIMIT = 32,
};

/* One series of a queue or a capacity. Those with the same labels belong together. */
struct level_part {
    uint64_t labels;
    size_t formula;
    double value;
};

struct tallied {
    char *name;
    const struct stage_kind *kind;
    double *values; /* for each selector of the kind; NaN if it has no series */
    ARRAY(struct level_part) levels;
    word_list feeders; /* for each of the kind's; NULL if a label is missing */
};

struct tally_match {
    size_t kind, selector;
    struct captures captures;
};

struct stage_tally {
    const struct metric_map *map;
    struct arena arena;
    struct kind_tally {
        struct map stages;     /* of struct tallied, by name */
        struct tallied common; /* the series that name no stage */
        word_list labels;      /* the first names that its series have */
    } * kinds;
    size_t stages;
    bool is_over_limit;

    /* Of the last name, which the next sample mostly has too. */
    struct strbuf name, text;
    ARRAY(struct tally_match) matches;
    bool is_counter;
};

void stage_tally_begin(struct stage_tally *tally, const struct metric_map *map);
/* Also makes a counter of an untyped sample that the map knows to be one. */
void stage_tally_add(struct stage_tally *tally, struct metrics_sample *sample);
/* Gives each stage its part of the series that name none. */
void stage_tally_end(struct stage_tally *tally);
/* Leaves it all zero, which may be freed again. */
void stage_tally_free(struct stage_tally *tally);

struct queue_level {
    double fill, capacity; /* NaN if unknown */
    const char *items;
};

/* Of its fullest queue. */
struct queue_level tallied_queue(const struct tallied *stage);
