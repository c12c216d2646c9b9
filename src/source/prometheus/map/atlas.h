/* The maps to choose from: the user's, and then those that are built in. */
#pragma once

#include "source/prometheus/map/metric_map.h"

struct atlas {
    ARRAY(struct metric_map *) maps;
    size_t named; /* how many of them are the user's */
};

/* Each name is that of a file, or else of a built-in map. Free the atlas after a failure too. */
bool atlas_open(struct atlas *atlas, const char *const *names, size_t count, struct error *error);
void atlas_free(struct atlas *atlas);

/* NULL if no built-in map has that name. */
const char *atlas_builtin_text(const char *name);
