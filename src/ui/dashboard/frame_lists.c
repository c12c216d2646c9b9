#include "ui/dashboard/frame_lists.h"

#include "output/columns/columns.h"
#include "ui/dashboard/detail.h"
#include "ui/dashboard/list_view.h"
#include "ui/widget/chart.h"

struct view *list_view_of_sources(struct player *player)
{
    static const struct grid_ops ops = {
        .extras = {HISTORY_EXTRA("RTT", "roundTripMs", 4, cells_draw_history)},
        .draw_cell = cells_draw};

    return list_view_create(player, (struct list_kind){&source_table, &ops, .open = detail_open});
}

static void draw_level(const struct grid *grid, struct area cell, const void *row)
{
    const struct buffer_row *buffer = row;
    const double level = buffer->full_frames / buffer->frames;

    (void)grid;
    draw_bar(cell, style_of_load(level), level);
}

/* Hides the source of a single node, and what no buffer has anything to say in. */
static bool hides_of_buffers(const struct grid *grid, const struct column *column)
{
    const struct frame *frame = grid_frame(grid);

    for (size_t i = 0; frame && i < frame->buffers.count; i++)
        if (!column_is_unknown(column, &frame->buffers.items[i]))
            return cells_hide_source(grid, column);
    return column->priority > 0 || column->type == COLUMN_SPAN;
}

struct view *list_view_of_buffers(struct player *player)
{
    static const struct grid_ops ops = {
        .extras = {{"FILL", "frames", 8, 16, 1, draw_level},
                   HISTORY_EXTRA("HISTORY", "frames", 4, cells_draw_history)},
        .hides = hides_of_buffers,
        .draw_cell = cells_draw,
        .when_empty = "No source has any buffers."};

    return list_view_create(player, (struct list_kind){&buffer_table, &ops, .open = detail_open});
}
