/* A bar for each frame of a trace. */
#pragma once

#include "analysis/trace/slow_frame.h"
#include "ui/term/canvas.h"

/* Beneath a title; the newest frames, or those around `chosen` unless that is NULL. */
void frame_bars_draw(struct area area, const struct trace *trace,
                     const struct frame_figures *figures, const struct trace_frame *chosen);
