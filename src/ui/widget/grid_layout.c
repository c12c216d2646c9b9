#include "ui/widget/grid_layout.h"

#include "base/text.h"

enum {
    MARGIN = 1,
    LAST_VITAL_PRIORITY = 3, /* names are cut sooner than such a column is dropped */
    FIRST_LUXURY_PRIORITY = 5,
    READABLE_WIDTH = 40,
    NARROWEST_TEXT = 6,
    WORD_WIDTH = 10,    /* text that is never wider is a word, and of no use when cut */
    GREEDY_WIDTH = 100, /* text that may be wider than this takes only what is left over */
};

static void add_extras(const struct grid *grid, const char *after, struct grid_layout *layout)
{
    for (size_t i = 0; i < GRID_EXTRA_LIMIT; i++) {
        const struct grid_extra *extra = &grid->ops->extras[i];

        if (extra->draw && text_equal(extra->after, after) &&
            (!extra->applies || extra->applies(grid)))
            layout->slots[layout->count++] =
                (struct slot){.extra = extra,
                              .width = extra->width,
                              .least = extra->width,
                              .wanted = int_max(extra->width, extra->widest),
                              .priority = extra->priority};
    }
}

static bool is_greedy(const struct slot *slot)
{
    return slot->column && slot->column->widest > GREEDY_WIDTH;
}

static struct slot slot_of(const struct grid *grid, size_t index, const struct column *sorted)
{
    const struct column *column = &grid->table->columns[index];
    const int title = cells_of(column->title);
    struct slot slot = {column, .priority = column == sorted ? 0 : column->priority};

    if (grid->columns[index].choice == CHOICE_SHOWN)
        slot.priority = int_min(slot.priority, 1);
    slot.least = slot.wanted = int_max(column->width, title);
    if (column->widest) {
        slot.wanted = int_max(grid->columns[index].text_width, title);
        slot.least = column->widest <= WORD_WIDTH ? slot.wanted : int_min(slot.least, slot.wanted);
    }
    slot.width = column->priority == 0 && !is_greedy(&slot) ? slot.wanted : slot.least;
    return slot;
}

static void gather(const struct grid *grid, struct grid_layout *layout)
{
    const struct column *sorted = grid_sort_column(grid);

    layout->count = 0;
    for (size_t i = 0; i < grid->table->column_count; i++) {
        const struct column *column = &grid->table->columns[i];

        if (grid_shows(grid, column))
            layout->slots[layout->count++] = slot_of(grid, i, sorted);
        add_extras(grid, column->key, layout);
    }
    add_extras(grid, NULL, layout);
}

static int spare_of(const struct grid_layout *layout, int width)
{
    int spare = width - MARGIN;

    for (size_t i = 0; i < layout->count; i++)
        spare -= layout->slots[i].width + 1;
    return spare;
}

/* Drops columns of that priority or a higher number, the highest and rightmost first. */
static void drop(struct grid_layout *layout, int width, int priority)
{
    while (layout->count > 1 && spare_of(layout, width) < 0) {
        size_t worst = 0;

        for (size_t i = 1; i < layout->count; i++)
            if (layout->slots[i].priority >= layout->slots[worst].priority)
                worst = i;
        if (layout->slots[worst].priority < priority)
            return;

        const size_t end = worst + 1;
        while (worst > 1 && layout->slots[worst].column && layout->slots[worst].column->is_tied &&
               layout->slots[worst - 1].priority == layout->slots[worst].priority)
            worst--;
        memmove(&layout->slots[worst], &layout->slots[end],
                (layout->count - end) * sizeof *layout->slots);
        layout->count -= end - worst;
    }
}

static void shrink(struct grid_layout *layout, int width, bool below_least)
{
    for (size_t i = layout->count; i-- > 0;) {
        struct slot *slot = &layout->slots[i];
        const bool is_text = slot->column && !column_is_numeric(slot->column);
        const int floor = below_least && is_text ? NARROWEST_TEXT : slot->least;

        slot->width = int_clamp(slot->width + spare_of(layout, width), int_min(floor, slot->width),
                                slot->width);
    }
}

/* A cell at a time to each in turn. Returns what is left. */
static int grow(struct grid_layout *layout, int spare, bool names_only)
{
    for (int before = 0; spare > 0 && spare != before;) {
        before = spare;
        for (size_t i = 0; i < layout->count && spare > 0; i++) {
            struct slot *slot = &layout->slots[i];

            if (slot->width < slot->wanted && (!names_only || (slot->column && !is_greedy(slot)))) {
                slot->width++;
                spare--;
            }
        }
    }
    return spare;
}

/* Columns that are merely nice to have do not stay at the cost of words that matter more. */
static void drop_luxuries(struct grid_layout *layout, int width)
{
    for (const struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++)
        if (slot->column && !is_greedy(slot) && slot->priority < FIRST_LUXURY_PRIORITY)
            width -= int_max(0, int_min(slot->wanted, READABLE_WIDTH) - slot->width);
    drop(layout, width, FIRST_LUXURY_PRIORITY);
}

void grid_lay_out(const struct grid *grid, int width, struct grid_layout *layout)
{
    gather(grid, layout);
    drop_luxuries(layout, width);
    drop(layout, width, LAST_VITAL_PRIORITY + 1);
    shrink(layout, width, false);
    drop(layout, width, 1);
    shrink(layout, width, true);
    drop(layout, width, 0);

    const int spare = grow(layout, spare_of(layout, width), true);
    const int gaps = (int)layout->count - 1;
    const int gap = spare >= 2 * gaps ? 2 : 1;
    grow(layout, spare - (gap - 1) * gaps, false);

    int x = MARGIN;
    for (size_t i = 0; i < layout->count; i++) {
        layout->slots[i].x = x;
        x += layout->slots[i].width + gap;
    }
}
