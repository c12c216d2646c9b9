/* Processes that are given less of a core than they ask for, though nothing else wants it. */
#pragma once

#include "model/model.h"

/* The share of its time that the thread which waits most loses to a quota, in percent. */
double throttled_percent(const struct model *model, const struct process *process);
