#include "ui/list_view.h"

#include "output/columns/columns.h"
#include "ui/cells.h"
#include "ui/chart.h"
#include "ui/detail.h"
#include "ui/header.h"

struct list_view {
    struct view view;
    struct grid grid;
    uint64_t revision;
};

static struct grid *grid_of(struct view *view)
{
    struct list_view *list = (struct list_view *)view;

    if (list->revision != view->player->revision)
        grid_set_rows(&list->grid, frame_rows(player_frame(view->player), list->grid.table));
    list->revision = view->player->revision;
    return &list->grid;
}

static void draw(struct view *view, struct area area)
{
    struct grid *grid = grid_of(view);

    grid_draw_titled(grid, header_draw(view->player, area), grid->table->title, true);
}

static void destroy(struct view *view)
{
    grid_free(&((struct list_view *)view)->grid);
    free(view);
}

static void open_selected(struct view *view)
{
    struct grid *grid = grid_of(view);

    if (grid_selected(grid))
        detail_open(view, grid->table, grid_selected(grid));
}

static const struct binding bindings[] = {
    {{K_ENTER}, "detail", "open the selected row", open_selected, .priority = 1},
};

const struct keymap list_keymap = KEYMAP("Sources and buffers", bindings);

static struct view *create(struct player *player, const struct table *table,
                           const struct grid_ops *grid_ops)
{
    static const struct view_ops ops = {
        .keymaps = {&list_keymap, &player_keymap}, draw, grid_of, .destroy = destroy};
    struct list_view *list = xcalloc(1, sizeof *list);

    list->view = (struct view){&ops, player};
    grid_init(&list->grid, table, grid_ops, player);
    return &list->view;
}

struct view *list_view_of_sources(struct player *player)
{
    static const struct grid_ops ops = {
        .extras = {HISTORY_EXTRA("RTT", "roundTripMs", 4, cells_draw_history)},
        .draw_cell = cells_draw};

    return create(player, &source_table, &ops);
}

static void draw_level(const struct grid *grid, struct area cell, const void *row)
{
    const struct buffer_row *buffer = row;
    const double level = buffer->full_frames / buffer->frames;

    (void)grid;
    draw_bar(cell, style_of_load(level), level);
}

struct view *list_view_of_buffers(struct player *player)
{
    static const struct grid_ops ops = {
        .extras = {{"FILL", "frames", 8, 16, 1, draw_level},
                   HISTORY_EXTRA("HISTORY", "frames", 4, cells_draw_history)},
        .hides = cells_hide_source,
        .draw_cell = cells_draw,
        .when_empty = "No source has any buffers."};

    return create(player, &buffer_table, &ops);
}
