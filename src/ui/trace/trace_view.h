/* A trace on the screen: its scopes, its flame chart and, while it is followed, its latencies. */
#pragma once

#include "monitor/files/trace_watch.h"
#include "ui/widget/view.h"

extern const struct keymap trace_keymap, frame_keymap;

/*
 * Takes over the watch, which must be `for_screen` and need not have read anything yet. `at` is
 * the second at which the chart starts; NaN shows all.
 */
struct view *trace_view_create(struct trace_watch *watch, double at);
