/* One line of a map being read, and the pieces that several kinds of line have. */
#pragma once

#include "source/prometheus/map/metric_map.h"

struct map_line {
    struct metric_map *map;
    struct stage_kind *kind; /* of the last `stage` line; NULL before the first */
    const char *at;          /* never at a blank */
    int number;
    struct error *error;
};

/* Each moves on past what it takes and the blanks after that. The map's arena owns the text. */

bool map_line_take(struct map_line *line, const char *mark);
/* Up to a blank or one of the stops; "" if that is where the line is. */
const char *map_line_word(struct map_line *line, const char *stops);
/* Up to the mark, which is taken too, or else to the end; without quotes or blanks around it. */
const char *map_line_until(struct map_line *line, const char *mark);
/* `LABEL="VALUE"` or `LABEL!="VALUE"`, one or more. */
bool map_line_conditions(struct map_line *line, condition_list *conditions);

/* Holds a pattern or a template to its syntax. Returns it without blanks in its braces, or NULL. */
const char *map_line_pattern(struct map_line *line, const char *text);
/* Fails, with the nearest of the known words, of which NULL is the last. */
bool map_line_refuse(struct map_line *line, const char *what, const char *word,
                     const char *const *known);
