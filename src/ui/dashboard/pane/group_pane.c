#include "ui/dashboard/pane/group_pane.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/labels.h"
#include "ui/widget/chart.h"

struct group_line {
    struct group_row row; /* with its path for a unit, if it has none */
    const struct group_row *original;
};

struct group_pane {
    struct grid grid;
    struct table table;
    struct column columns[GRID_COLUMN_LIMIT];
    ARRAY(struct group_line) lines;
    struct arena names;
    bool has_quota, has_memory_limit;
};

static size_t take_frame(struct grid *grid, int width)
{
    struct group_pane *pane = (struct group_pane *)grid;
    const struct frame *frame = grid_frame(grid);
    bool is_wanted = !frame_has_subject(frame);

    (void)width;
    arena_free(&pane->names);
    pane->lines.count = 0;
    for (size_t i = 0; i < frame->groups.count; i++) {
        struct group_line line = {frame->groups.items[i], &frame->groups.items[i]};

        line.row.unit = path_label(line.row.unit ? line.row.unit : line.row.name, &pane->names);
        is_wanted |= group_table.trouble(&line.row) > 0;
        pane->has_quota |= line.row.cpu_limit_percent > 0;
        pane->has_memory_limit |= line.row.memory_limit_mib > 0;
        *array_push(&pane->lines) = line;
    }
    grid_set_rows(grid, ROWS_OF(pane->lines));
    return is_wanted ? pane->lines.count : 0;
}

static void draw_against(struct area cell, double used, double limit)
{
    if (limit > 0 && !isnan(used))
        draw_parts(cell, &(struct bar_part){100 * used / limit, style_of_load(used / limit), U'■'},
                   1);
}

static void draw_cpu(const struct grid *grid, struct area cell, const void *row)
{
    const struct group_row *group = row;

    (void)grid;
    draw_against(cell, group->cpu_percent, group->cpu_limit_percent);
}

static void draw_memory(const struct grid *grid, struct area cell, const void *row)
{
    const struct group_row *group = row;

    (void)grid;
    draw_against(cell, group->memory_mib, group->memory_limit_mib);
}

static void draw_history(const struct grid *grid, struct area cell, const void *row)
{
    draw_trail(grid->context, cell, (struct trail){{{&group_table, row}}});
}

static bool has_quota(const struct grid *grid)
{
    return ((const struct group_pane *)grid)->has_quota;
}

static bool has_memory_limit(const struct grid *grid)
{
    return ((const struct group_pane *)grid)->has_memory_limit;
}

static struct grid *create(struct player *player)
{
    static const struct grid_ops ops = {
        .extras = {{"", "cpuPercent", 5, 10, 3, draw_cpu, has_quota},
                   {"", "memoryMiB", 5, 10, 3, draw_memory, has_memory_limit},
                   HISTORY_EXTRA("SPIKES", NULL, 6, draw_history)},
        .draw_cell = cells_draw,
        .hides_blank = true};
    struct group_pane *pane = xmalloc(sizeof *pane);

    *pane = (struct group_pane){.table = group_table};
    pane->table.columns = pane->columns;
    pane->table.row_size = sizeof(struct group_line);
    for (size_t i = 0; i < group_table.column_count; i++) {
        struct column *column = &pane->columns[i];

        *column = group_table.columns[i];
        column->optional = column->identity;
        if (text_equal(column->key, "unit"))
            column->type = COLUMN_PATH;
    }
    grid_init(&pane->grid, &pane->table, &ops, player);
    return &pane->grid;
}

static void destroy(struct grid *grid)
{
    grid_free(grid);
    array_free(&((struct group_pane *)grid)->lines);
    arena_free(&((struct group_pane *)grid)->names);
    free(grid);
}

static struct pick selected(struct grid *grid)
{
    const struct group_line *line = grid_selected(grid);

    return line ? (struct pick){&group_table, line->original} : (struct pick){0};
}

const struct pane_ops group_pane_ops = {create, destroy, take_frame, .selected = selected};
