/* Which of a local kotekan's threads belong to which stage. */
#pragma once

#include "model/system/process.h"
#include "model/topology/pipeline.h"

/* Adds to the stages' `tids`. A thread whose stage cannot be told is left out. */
void stage_threads_find(struct pipeline *pipeline, const struct process_detail *detail,
                        bool has_cpu_monitor);
