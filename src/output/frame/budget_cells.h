/* Which cells a broken budget marks. It goes by a frame's findings, so replays are marked too. */
#pragma once

#include "model/frame.h"
#include "output/table/table.h"

/*
 * The cell is the one that shows the figure, or else the nearest to it; failing that, the row's
 * name. `row` must be one of the frame's own.
 */
bool budget_breaks_cell(const struct frame *frame, const struct table *table, const void *row,
                        const struct column *column);
