#include "ui/dashboard/list_view.h"

#include "output/columns/columns.h"
#include "ui/dashboard/cells.h"
#include "ui/dashboard/detail.h"
#include "ui/dashboard/header.h"
#include "ui/widget/chart.h"

struct list_view {
    struct view view;
    struct grid grid;
    uint64_t revision;
};

static const struct column *interrupts(void)
{
    return table_column(&system_table, "interrupts");
}

static struct rows rows_of(const struct frame *frame, const struct table *table)
{
    if (table != interrupts()->table)
        return frame_rows(frame, table);
    return frame->system ? column_rows(interrupts(), frame->system) : (struct rows){0};
}

static struct grid *grid_of(struct view *view)
{
    struct list_view *list = (struct list_view *)view;

    if (list->revision != view->player->revision)
        grid_set_rows(&list->grid, rows_of(view->player->frame, list->grid.table));
    list->revision = view->player->revision;
    return &list->grid;
}

static void draw(struct view *view, struct area area)
{
    struct grid *grid = grid_of(view);
    const bool is_snapshot =
        grid->table == &buffer_table && fills_are_a_snapshot(view->player->frame);

    grid_draw_titled(grid, header_draw(view->player, area),
                     is_snapshot ? "Buffers; " SNAPSHOT_NOTE : grid->table->title, true);
}

static void destroy(struct view *view)
{
    grid_free(&((struct list_view *)view)->grid);
    free(view);
}

static bool has_details(struct view *view)
{
    return grid_of(view)->table != interrupts()->table;
}

static void open_selected(struct view *view)
{
    struct grid *grid = grid_of(view);

    if (grid_selected(grid))
        detail_open(view, grid->table, grid_selected(grid));
}

static const struct binding bindings[] = {
    {{K_ENTER}, "detail", "open the selected row", open_selected, .applies = has_details, 1},
};

const struct keymap list_keymap = KEYMAP("Lists", bindings);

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

struct view *list_view_of_interrupts(struct player *player)
{
    static const struct grid_ops ops = {.when_empty = "None has been read."};

    return create(player, interrupts()->table, &ops);
}
