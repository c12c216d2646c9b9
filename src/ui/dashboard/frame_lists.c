#include "ui/dashboard/frame_lists.h"

#include "output/columns/columns.h"
#include "ui/dashboard/detail/detail.h"
#include "ui/dashboard/list_view.h"

struct view *list_view_of_sources(struct player *player)
{
    static const struct grid_ops ops = {
        .extras = {HISTORY_EXTRA("SPIKES", "roundTripMs", 4, cells_draw_history)},
        .draw_cell = cells_draw};

    return list_view_create(player, (struct list_kind){&source_table, &ops, .open = detail_open});
}

static void draw_level(const struct grid *grid, struct area cell, const void *row)
{
    const struct buffer_row *buffer = row;

    (void)grid;
    draw_fill_bar(cell, buffer->full_frames, buffer->frames);
}

static void draw_past_levels(const struct grid *grid, struct area cell, const void *row)
{
    draw_trail_level(grid->context, cell, (struct trail){{{grid->table, row}}},
                     ((const struct buffer_row *)row)->frames);
}

struct view *list_view_of_buffers(struct player *player)
{
    static const struct grid_ops ops = {
        .extras = {{"FILL", "frames", 8, 16, 1, draw_level},
                   HISTORY_EXTRA("HISTORY", "frames", 4, draw_past_levels)},
        .hides = cells_hide_source,
        .draw_cell = cells_draw,
        .hides_blank = true,
        .when_empty = "No source has any buffers."};

    return list_view_create(player, (struct list_kind){&buffer_table, &ops, .open = detail_open});
}
