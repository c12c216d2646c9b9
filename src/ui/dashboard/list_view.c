#include "ui/dashboard/list_view.h"

#include "output/columns/columns.h"
#include "ui/dashboard/cells.h"
#include "ui/dashboard/header.h"

struct list_view {
    struct view view;
    struct list_kind kind;
    struct grid grid;
    uint64_t revision;
};

static struct rows rows_of(const struct list_kind *kind, const struct frame *frame)
{
    return kind->rows ? kind->rows(frame) : frame_rows(frame, kind->table);
}

static struct grid *grid_of(struct view *view)
{
    struct list_view *list = (struct list_view *)view;

    if (list->revision != view->player->revision)
        grid_set_rows(&list->grid, rows_of(&list->kind, view->player->frame));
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
    return ((struct list_view *)view)->kind.open != NULL;
}

static void open_selected(struct view *view)
{
    struct grid *grid = grid_of(view);

    if (grid_selected(grid))
        ((struct list_view *)view)->kind.open(view, grid->table, grid_selected(grid));
}

static const struct binding bindings[] = {
    {{K_ENTER}, "detail", "open the selected row", open_selected, .applies = has_details, 1},
};

const struct keymap list_keymap = KEYMAP("Lists", bindings);

struct view *list_view_create(struct player *player, struct list_kind kind)
{
    static const struct view_ops ops = {
        .keymaps = {&list_keymap, &player_keymap}, draw, grid_of, .destroy = destroy};
    struct list_view *list = xcalloc(1, sizeof *list);

    list->view = (struct view){&ops, player};
    list->kind = kind;
    grid_init(&list->grid, kind.table, kind.grid_ops, player);
    return &list->view;
}
