#include "ui/widget/column_chooser.h"

struct entry {
    const char *mark, *title, *help;
    const struct column *column;
};

#define ROW struct entry
static const struct column columns[] = {
    {COLUMN("shown", "SHOWN", TEXT, mark, 6, 0, "whether it is shown, if there is room")},
    {COLUMN("title", "COLUMN", TEXT, title, 8, 0, "its title"), .identity = true},
    {COLUMN("help", "MEANING", TEXT, help, 20, 0, "what it holds"), .widest = 255},
};

static const struct table entry_table = {TABLE("columns", "Columns", columns)};

struct chooser {
    struct view view;
    struct grid grid, *target;
    struct entry entries[GRID_COLUMN_LIMIT];
};

static struct grid *grid_of(struct view *view)
{
    return &((struct chooser *)view)->grid;
}

static void list_columns(struct chooser *chooser)
{
    const struct grid *target = chooser->target;
    size_t count = 0;

    for (size_t i = 0; i < target->table->column_count; i++) {
        const struct column *column = &target->table->columns[i];
        const char *mark = column == target->ordering.column ? "sorted"
                           : grid_shows(target, column)      ? "[x]"
                                                             : "[ ]";

        if (column->title && !(target->ops->hides && target->ops->hides(target, column)))
            chooser->entries[count++] = (struct entry){mark, column->title, column->help, column};
    }
    grid_set_rows(&chooser->grid, (struct rows){chooser->entries, count, count});
}

static void draw(struct view *view, struct area area)
{
    char *title = xformat("Columns of %s", ((struct chooser *)view)->target->table->title);

    grid_draw_titled(grid_of(view), area, title, true);
    free(title);
}

static void destroy(struct view *view)
{
    grid_free(grid_of(view));
    free(view);
}

static void toggle(struct view *view)
{
    struct chooser *chooser = (struct chooser *)view;
    struct grid *target = chooser->target;
    const struct entry *entry = grid_selected(&chooser->grid);

    if (!entry)
        return;
    target->columns[entry->column - target->table->columns].choice =
        grid_shows(target, entry->column) ? CHOICE_HIDDEN : CHOICE_SHOWN;
    if (entry->column == target->ordering.column)
        grid_sort_by(target, NULL);
    list_columns(chooser);
}

static void sort_by_selected(struct view *view)
{
    const struct entry *entry = grid_selected(grid_of(view));

    if (entry)
        grid_sort_by(((struct chooser *)view)->target, entry->column);
    view_close(view);
}

static const struct binding bindings[] = {
    {{' '}, "show/hide", "show the column, or hide it", toggle, .priority = 1},
    {{K_ENTER}, "sort by it", "sort by it, and go back", sort_by_selected, .priority = 1},
    {{'c', K_F2}, NULL, "go back", view_close},
};

const struct keymap chooser_keymap = KEYMAP("Columns", bindings);

struct view *column_chooser_create(struct grid *target)
{
    static const struct view_ops ops = {
        .keymaps = {&chooser_keymap}, draw, grid_of, .destroy = destroy};
    struct chooser *chooser = xmalloc(sizeof *chooser);

    *chooser = (struct chooser){{&ops}, .target = target};
    grid_init(&chooser->grid, &entry_table, NULL, NULL);
    list_columns(chooser);
    return &chooser->view;
}
