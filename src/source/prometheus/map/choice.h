/* Which map an endpoint is read by. */
#pragma once

#include "source/prometheus/map/name_slips.h"

/* All zero is one that has not been made. */
struct map_choice {
    const struct metric_map *map;  /* NULL if none fits, and no name is plain */
    struct metric_map *guess;      /* owns `map`, if that is a guess */
    struct metric_map *last_guess; /* whose words the model may use until the next is published */
    bool is_users;
    unsigned changes;   /* of `map`, which may be a new one at an old address */
    struct strbuf slip; /* what seems to be a mistake in the user's maps; empty for nothing */
    enum slip_weight slip_weight;
    struct strbuf draft; /* the map, as a file to edit */
};

/* The first that fits, or else a guess. */
void map_choose(struct map_choice *choice, const struct atlas *atlas, const struct survey *survey,
                const char *stage_label);
void map_choice_free(struct map_choice *choice);
