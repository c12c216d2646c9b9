#include "ui/dashboard/stage_pane.h"

#include "base/text.h"
#include "output/columns/columns.h"

enum {
    FIGURE_WIDTH = 6,
    INPUT_WIDTH = 10
};

struct stage_line {
    struct stage_row stage;
    struct tracker_row tracker;         /* all unknown for a stage that has none */
    const struct tracker_row *original; /* the frame's own; NULL for none */
};

struct stage_pane {
    struct grid grid;
    struct table table;
    struct column columns[GRID_COLUMN_LIMIT];
    size_t stage_columns; /* these come first */
    ARRAY(struct stage_line) lines;
    size_t room; /* in lines; as many trackers of each stage are shown as fit, and at least one */
};

/* The columns of the two tables that the pane shows, with their priority when side by side. */
static const struct {
    const struct table *table;
    const char *key;
    uint8_t priority;
} chosen[] = {
    {&stage_table, "name", 0},
    {&stage_table, "source", 1},
    {&stage_table, "pid", 6},
    {&stage_table, "state", 1},
    {&stage_table, "cpuUserPercent", 1},
    {&stage_table, "cpuSystemPercent", 3},
    {&stage_table, "inputFull", 0},
    {&stage_table, "busyPercent", 1},
    {&stage_table, "blockedPercent", 2},
    {&stage_table, "starvedPercent", 2},
    {&stage_table, "bytesPerSecond", 3},
    {&stage_table, "activity", 3},
    {&stage_table, "rateHz", 2},
    {&stage_table, "dropsPerSecond", 3},
    {&stage_table, "oldMs", 0},
    {&stage_table, "class", 8},
    {&tracker_table, "name", 0},
    {&tracker_table, "current", 0},
    {&tracker_table, "unit", 2},
    {&tracker_table, "oldMs", 1},
    {&tracker_table, "avg", 3},
    {&tracker_table, "std", 6},
    {&tracker_table, "min", 6},
    {&tracker_table, "max", 4},
    {&tracker_table, "p99", 7},
};

static size_t count_lines(const struct frame *frame, size_t per_stage)
{
    size_t lines = 0;

    for (size_t i = 0; i < frame->stages.count; i++) {
        const size_t trackers = frame->stages.items[i].trackers.count;

        lines += trackers ? size_min(trackers, per_stage) : 1;
    }
    return lines;
}

static size_t count_all_lines(const struct frame *frame)
{
    return count_lines(frame, SIZE_MAX);
}

static bool is_tracker_column(const struct stage_pane *pane, const struct column *column)
{
    return column >= &pane->columns[pane->stage_columns];
}

/* A filter, or an order by a tracker's figures, is a question about every tracker. */
static size_t trackers_per_stage(const struct stage_pane *pane, const struct frame *frame)
{
    size_t per_stage = 1;

    if (pane->grid.filter[0] || is_tracker_column(pane, grid_sort_column(&pane->grid)) ||
        count_all_lines(frame) <= pane->room)
        return SIZE_MAX;
    while (count_lines(frame, per_stage + 1) <= pane->room)
        per_stage++;
    return per_stage;
}

static void add_stage(struct stage_pane *pane, const struct stage_row *stage, size_t per_stage)
{
    struct stage_line line = {*stage};

    table_clear_row(&tracker_table, &line.tracker);
    for (size_t i = 0; i == 0 || i < size_min(stage->trackers.count, per_stage); i++) {
        if (i < stage->trackers.count)
            line.original = &stage->trackers.items[i];
        if (line.original)
            line.tracker = *line.original;
        if (row_matches(&pane->table, &line, pane->grid.filter))
            *array_push(&pane->lines) = line;
    }
}

/* The lines depend on the filter and the order, so they are made when the listing is. */
static bool arrange(struct grid *grid)
{
    struct stage_pane *pane = (struct stage_pane *)grid;
    const struct frame *frame = grid_frame(grid);

    if (!frame)
        return false;

    const size_t per_stage = trackers_per_stage(pane, frame);
    pane->lines.count = 0;
    for (size_t i = 0; i < frame->stages.count; i++)
        add_stage(pane, &frame->stages.items[i], per_stage);
    listing_fill(&grid->listing, &pane->table, ROWS_OF(pane->lines), NULL);
    return false;
}

static bool is_input(const struct column *column)
{
    return column->offset == offsetof(struct stage_row, input_full);
}

static bool has_old_tracker(const struct stage_pane *pane)
{
    for (size_t i = 0; i < pane->lines.count; i++)
        if (!isnan(pane->lines.items[i].tracker.old_ms))
            return true;
    return false;
}

static bool has_something_in(const struct stage_pane *pane, const struct column *column,
                             const struct stage_row *stage)
{
    if (is_tracker_column(pane, column))
        return stage->trackers.count > 0;
    if (text_equal(column->key, "pid"))
        return !isnan(stage->busy_percent);
    return !column_is_unknown(column, stage) || (is_input(column) && stage->input_state);
}

/* Hides the source of a single node, and what no stage has anything to say in. */
static bool hides(const struct grid *grid, const struct column *column)
{
    const struct stage_pane *pane = (const struct stage_pane *)grid;
    const struct frame *frame = grid_frame(grid);

    if (!frame || cells_hide_source(grid, column))
        return true;
    if (is_tracker_column(pane, column) && column->type == COLUMN_SPAN)
        return !has_old_tracker(pane);
    for (size_t i = 0; i < frame->stages.count; i++)
        if (has_something_in(pane, column, &frame->stages.items[i]))
            return false;
    return true;
}

static bool repeats_stage(const struct grid *grid, struct grid_cell cell)
{
    return cell.position > grid->top &&
           table_compare_identity(&stage_table, cell.row,
                                  grid->listing.rows.items[cell.position - 1]) == 0;
}

static void draw_cell(const struct grid *grid, struct grid_cell cell)
{
    const struct stage_pane *pane = (const struct stage_pane *)grid;
    const struct stage_line *line = cell.row;
    const size_t index = (size_t)(cell.column - pane->columns);
    const struct table *table = chosen[index].table;
    const void *row = table == &stage_table ? (const void *)&line->stage : line->original;

    if (!row || (table == &stage_table && repeats_stage(grid, cell)))
        return;
    if (cell.column->type == COLUMN_SPAN && column_is_unknown(cell.column, line))
        return;
    if (is_input(cell.column) && isnan(line->stage.input_full) && line->stage.input_state)
        draw_level_word(cell.area, line->stage.input_state);
    else if (is_input(cell.column))
        draw_fill_level(cell.area, line->stage.input_full, line->stage.input_frames);
    else if (line->stage.state || !text_equal(cell.column->key, "state"))
        draw_frame_cell(grid->context, cell, table, table_column(table, chosen[index].key), row);
}

static void draw_history(const struct grid *grid, struct area cell, const void *row)
{
    const struct stage_line *line = row;

    if (line->tracker.name)
        draw_trail(grid->context, cell,
                   (struct trail){{{&stage_table, &line->stage}, {&tracker_table, &line->tracker}}},
                   0);
}

static const struct grid_ops ops = {
    .extras = {HISTORY_EXTRA("HISTORY", NULL, 5, draw_history)},
    .hides = hides,
    .draw_cell = draw_cell,
    .arrange = arrange,
};

static struct column join_column(size_t index)
{
    struct column column = *table_column(chosen[index].table, chosen[index].key);

    column.priority = chosen[index].priority;
    if (chosen[index].table == &tracker_table) {
        column.offset += offsetof(struct stage_line, tracker);
        column.key = column.identity              ? "tracker"
                     : column.type == COLUMN_SPAN ? "trackerOldMs"
                                                  : column.key;
        column.width = (uint8_t)(column_is_numeric(&column) ? FIGURE_WIDTH : column.width);
    } else if (is_input(&column)) {
        column.width = INPUT_WIDTH;
    }
    return column;
}

static struct grid *create(struct player *player)
{
    struct stage_pane *pane = xmalloc(sizeof *pane);

    *pane = (struct stage_pane){.table = stage_table};
    pane->table.columns = pane->columns;
    pane->table.column_count = COUNT_OF(chosen);
    pane->table.row_size = sizeof(struct stage_line);
    for (size_t i = 0; i < COUNT_OF(chosen); i++) {
        pane->columns[i] = join_column(i);
        pane->stage_columns += chosen[i].table == &stage_table;
    }
    grid_init(&pane->grid, &pane->table, &ops, player);
    return &pane->grid;
}

static void destroy(struct grid *grid)
{
    struct stage_pane *pane = (struct stage_pane *)grid;

    grid_free(grid);
    array_free(&pane->lines);
    free(pane);
}

static void fit(struct grid *grid, size_t lines)
{
    struct stage_pane *pane = (struct stage_pane *)grid;

    grid->stale |= lines != pane->room;
    pane->room = lines;
}

const struct pane_ops stage_pane_ops = {create, destroy, count_all_lines, fit};
