/*
 * Finds what explains each finding, for every kind of pipeline alike: first along the links, to the
 * node that waits for no other, and then beneath that node, in its process. A cause needs a path to
 * its victim, and enough weight to account for the delay. Timing alone links nothing.
 */
#pragma once

#include "model/model.h"

/* After a round of claims. A finding keeps the cause that it had until another is found. */
void causes_find(const struct model *model, struct findings *findings);
