/* How the cells of a frame's tables look, wherever they are shown. */
#pragma once

#include "base/number.h"
#include "output/frame/relevance.h"
#include "ui/dashboard/player.h"
#include "ui/widget/grid.h"

enum {
    FILL_TEXT_SIZE = 2 * NUMBER_TEXT_SIZE
};

/* For the column of a row of one of the frame's tables. */
enum style cell_style(const struct table *table, const struct column *column, const void *row);

/* These suit a grid whose context is the player. */

static inline const struct frame *grid_frame(const struct grid *grid)
{
    return ((const struct player *)grid->context)->frame;
}

/* Hides the source where there is but one server. */
bool cells_hide_source(const struct grid *grid, const struct column *column);
void cells_draw(const struct grid *grid, struct grid_cell cell);
/* The sparkline of a row of one of the frame's lists. */
void cells_draw_history(const struct grid *grid, struct area cell, const void *row);

/* For a cell that shows that column of one of the frame's own rows, whatever the grid's are. */
void draw_frame_cell(const struct player *player, struct grid_cell cell, const struct table *table,
                     const struct column *column, const void *row);
/* How far the figure at the end of a trail has departed from normal. A trail without a column ends
 * in its last table's `spark` column. */
void draw_trail(struct player *player, struct area cell, struct trail trail);
/* The figure itself, on a scale that reaches `top`. */
void draw_trail_level(struct player *player, struct area cell, struct trail trail, double top);
/* For a cell of the tracker's own table, with a duration in the unit that suits it. */
void draw_tracker_cell(const struct player *player, struct grid_cell cell,
                       const struct column *column, const struct tracker_row *tracker);
/* "full/all", or NULL if either is unknown. */
const char *format_fill(char text[FILL_TEXT_SIZE], double full, double all);
void draw_fill_bar(struct area cell, double full, double all);

/* A crash dump has its buffers at one moment only, whichever moment is on screen. */
#define SNAPSHOT_NOTE "fills are one snapshot, at the end"
bool fills_are_a_snapshot(const struct frame *frame);

#define HISTORY_EXTRA(title, after, priority, draw)                                                \
    {                                                                                              \
        (title), (after), 8, 16, (priority), (draw)                                                \
    }
