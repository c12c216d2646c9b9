/*
 * A capture's main figures, worked out again for each of up to ten equal parts of its time. How far
 * a figure moves from part to part, with nothing changed, is its noise.
 */
#pragma once

#include "analysis/capture/figures.h"
#include "wire/json/json_reader.h"

enum {
    PART_LIMIT = 10
};

struct figure_parts {
    const char *name;
    double sums[PART_LIMIT];
    unsigned counts[PART_LIMIT];
    double last_value;
};

/* All zero is an empty set. It owns its text. */
struct parts {
    size_t count;
    struct map by_name; /* of struct figure_parts */
    struct arena arena;
};

/* How many parts a capture of that length has; 0 if it is too short for any. */
size_t parts_for(nanos length);
/* Adds a period to part `index`. A part that is made of several periods has their mean. */
void parts_add(struct parts *parts, size_t index, const struct model *model, struct period period);
/* Divides the period, which the model must still hold. */
void parts_take(struct parts *parts, const struct model *model, struct period period);
void parts_free(struct parts *parts);

/* Gives each figure the parts that the capture's document has for it. */
void parts_attach(struct figures *figures, const cJSON *document);

/* NaN if the figure had no data in that part. */
static inline double part_value(const struct figure_parts *figure, size_t index)
{
    return figure->counts[index] > 0 ? figure->sums[index] / figure->counts[index] : NAN;
}
