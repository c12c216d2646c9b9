/* The labels that a user's map names and its series lack, as mistakes with their lines. */
#pragma once

#include "source/prometheus/map/tally.h"

/* Appends the first. False if there is none. */
bool label_slips_find(const struct stage_tally *tally, struct strbuf *out);
