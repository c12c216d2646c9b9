/* The lines of a map that give a stage's figures. */
#pragma once

#include "source/prometheus/map/map_line.h"

/* Reads what follows the figure's word, into the line's kind of stage. */
bool formula_parse(struct map_line *line, enum map_figure figure);
