/* One late cycle as a timeline: a lane for each thread that had a part in it. */
#pragma once

#include "model/threads/late_cycle.h"
#include "ui/widget/view.h"

/* Copies both, so that the cycle stays on screen after the stage has forgotten it. */
struct view *cycle_view_create(const char *stage, const struct late_cycle_row *cycle);
