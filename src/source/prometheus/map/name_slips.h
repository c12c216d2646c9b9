/* The metrics that a user's map names and a reply lacks, as mistakes with their lines. */
#pragma once

#include "source/prometheus/map/atlas.h"
#include "source/prometheus/map/survey.h"

enum slip_weight {
    SLIP_NONE,
    SLIP_POSSIBLE, /* a counter of drops may appear only with the first of them */
    SLIP_PLAIN,
};

/*
 * Appends the weightiest, for a map that fits. A name that a built-in map has is no mistake, since
 * the releases of a service differ.
 */
enum slip_weight name_slips_find(const struct survey *survey, const struct atlas *atlas,
                                 const struct metric_map *map, struct strbuf *out);
/* Appends why the map does not fit. */
void name_slips_explain_misfit(const struct survey *survey, const struct metric_map *map,
                               struct strbuf *out);
