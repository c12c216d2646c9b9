/*
 * Any number of samples in bounded memory. Each is rounded to 11 significant bits and counted, so a
 * percentile is within 0.05% of the true one. The count, extremes, mean and deviation are exact.
 */
#pragma once

#include "model/distribution.h"

struct sketch *sketch_create(void);
/* The value must be finite. */
void sketch_add(struct sketch *sketch, double value);
/* Frees the sketch, which must hold two samples or more. */
struct distribution sketch_finish(struct sketch *sketch);
