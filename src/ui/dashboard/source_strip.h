/* The sources, as the header names them. */
#pragma once

#include "model/frame.h"
#include "ui/widget/strip.h"

bool source_strip_has_any(const struct frame *frame);
/* `width` is that of a line of their own, or 0 where they share one. */
void source_strip_add(struct strip *strip, const struct frame *frame, int width);
