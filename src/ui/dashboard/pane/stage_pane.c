#include "ui/dashboard/pane/stage_pane.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/pane/stage_lines.h"
#include "ui/widget/chart.h"

enum {
    FIGURE_WIDTH = 6,
    ROOMY_WIDTH = 100, /* from which trackers leave room for the figures of their stage */
    TRACKER_PRIORITY = 4,
};

struct stage_pane {
    struct grid grid;
    struct table table;
    struct column columns[GRID_COLUMN_LIMIT];
    size_t stage_columns; /* these come first */
    struct stage_lines lines;
    enum tracker_choice usual;
    bool is_zoomed;
    bool has_fills, has_shares, has_history;
    size_t room; /* in lines; as many trackers of each stage are shown as fit, and at least one */
};

/* The columns of the two tables that the pane has, with their priority when side by side. */
static const struct {
    const struct table *table;
    const char *key;
    uint8_t priority;
    bool optional;
    uint8_t width; /* 0 for its own */
} chosen[] = {
    {&stage_table, "name", 0},
    {&stage_table, "source", 1, .width = 7},
    {&stage_table, "pid", 7},
    {&stage_table, "state", 1},
    {&stage_table, "cpuUserPercent", 2},
    {&stage_table, "cpuSystemPercent", 5},
    {&stage_table, "inputFull", 0},
    {&stage_table, "busyPercent", 1, .optional = true},
    {&stage_table, "blockedPercent", 1, .optional = true},
    {&stage_table, "starvedPercent", 1, .optional = true},
    {&stage_table, "rateHz", 2},
    {&stage_table, "bytesPerSecond", 4},
    {&stage_table, "activity", 3, .width = 16},
    {&stage_table, "dropsPerSecond", 2},
    {&stage_table, "oldMs", 0},
    {&stage_table, "class", 8},
    {&tracker_table, "name", TRACKER_PRIORITY, .width = 16},
    {&tracker_table, "current", TRACKER_PRIORITY},
    {&tracker_table, "unit", TRACKER_PRIORITY},
    {&tracker_table, "oldMs", TRACKER_PRIORITY},
    {&tracker_table, "avg", 5},
    {&tracker_table, "std", 8},
    {&tracker_table, "min", 8},
    {&tracker_table, "max", 6},
    {&tracker_table, "p99", 1, .optional = true},
};

static bool is_tracker_column(const struct stage_pane *pane, const struct column *column)
{
    return column >= &pane->columns[pane->stage_columns];
}

/* A filter, or an order by a tracker's figures, is a question about every tracker. */
static bool asks_about_trackers(const struct stage_pane *pane)
{
    return pane->grid.filter[0] || is_tracker_column(pane, grid_sort_column(&pane->grid));
}

/* The lines depend on the filter and the order, so they are made when the listing is. */
static bool arrange(struct grid *grid)
{
    struct stage_pane *pane = (struct stage_pane *)grid;
    const bool asks = asks_about_trackers(pane);

    stage_lines_choose(&pane->lines, asks || pane->is_zoomed ? EVERY_TRACKER : pane->usual,
                       asks ? SIZE_MAX : pane->room, &pane->table, grid->filter);
    grid->unlisted =
        stage_lines_cut(&pane->lines, asks ? GRID_ROW_LIMIT : SIZE_MAX, grid->ordering);
    stage_lines_make(&pane->lines);

    const bool has_continuations = asks || pane->lines.list.count > pane->lines.stages.count;
    /* A line that has only a tracker would be blank without these columns. */
    for (size_t i = pane->stage_columns; i < COUNT_OF(chosen); i++)
        if (chosen[i].priority == TRACKER_PRIORITY)
            pane->columns[i].priority = has_continuations ? 1 : TRACKER_PRIORITY;
    listing_fill(&grid->listing, &pane->table, ROWS_OF(pane->lines.list), NULL);
    return false;
}

static bool is_input(const struct column *column)
{
    return column->offset == offsetof(struct stage_row, input_full);
}

static int rank_of(const struct grid *grid, const void *row)
{
    (void)grid;
    return ((const struct stage_line *)row)->rank;
}

/* The input's column is as wide as the deepest buffer needs, so that its bar keeps its room. */
static void note_contents(struct stage_pane *pane)
{
    const size_t input = (size_t)(table_column(&pane->table, "inputFull") - pane->columns);
    char text[FILL_TEXT_SIZE];

    for (size_t i = 0; i < pane->lines.stages.count; i++) {
        const struct stage_row *stage = pane->lines.stages.items[i].row;
        const char *fullest = format_fill(text, stage->input_frames, stage->input_frames);
        const int width = fullest              ? cells_of(fullest)
                          : stage->input_state ? cells_of("filling")
                                               : 0;

        pane->has_fills |= fullest != NULL;
        pane->has_shares |= !isnan(stage->busy_percent);
        pane->has_history |= stage->trackers.count > 0 || !isnan(stage->cpu_user_percent);
        pane->grid.columns[input].has_value |= width > 0;
        pane->columns[input].width = (uint8_t)int_max(pane->columns[input].width, width);
    }
}

static size_t take_frame(struct grid *grid, int width)
{
    struct stage_pane *pane = (struct stage_pane *)grid;
    const enum tracker_choice usual =
        width < ROOMY_WIDTH ? ONE_TRACKER : TRACKERS_SHOWN_NOWHERE_ELSE;

    grid->stale |= stage_lines_take_frame(&pane->lines, grid_frame(grid)) || usual != pane->usual;
    pane->usual = usual;
    note_contents(pane);
    return stage_lines_count(&pane->lines, pane->usual);
}

static bool repeats_stage(const struct grid *grid, const void *line)
{
    return grid->drawing > grid->top &&
           table_compare_identity(&stage_table, line,
                                  grid->listing.rows.items[grid->drawing - 1]) == 0;
}

static void draw_input(struct grid_cell cell, const struct stage_row *stage)
{
    char text[FILL_TEXT_SIZE];

    cell.text = format_fill(text, stage->input_full, stage->input_frames);
    if (!cell.text && stage->input_state) {
        cell.text = stage->input_state;
        if (text_equal(cell.text, link_level_names[LEVEL_FULL]) ||
            text_equal(cell.text, link_level_names[LEVEL_FILLING]))
            cell.style = STYLE_WARNING;
    }
    grid_draw_cell(cell);
}

static void draw_cell(const struct grid *grid, struct grid_cell cell)
{
    const struct stage_pane *pane = (const struct stage_pane *)grid;
    const struct stage_line *line = cell.row;
    const size_t index = (size_t)(cell.column - pane->columns);
    const struct column *column = table_column(chosen[index].table, chosen[index].key);

    if (column->type == COLUMN_SPAN && column_is_unknown(cell.column, line))
        return;
    if (is_tracker_column(pane, cell.column)) {
        if (line->original)
            draw_tracker_cell(grid->context, cell, column, line->original);
    } else if (repeats_stage(grid, line)) {
        return;
    } else if (is_input(column)) {
        draw_input(cell, &line->stage);
    } else if (column->type != COLUMN_TEXT || column_text(column, &line->stage)) {
        draw_frame_cell(grid->context, cell, &stage_table, column, &line->stage);
    }
}

/* A buffer may be full by design, so the colour is that of the stage and not of the fill. */
static enum style style_of_stage(const struct stage_row *stage)
{
    const int trouble = stage_table.trouble(stage);

    return trouble > 1 ? STYLE_BAD : trouble > 0 ? STYLE_WARNING : STYLE_GOOD;
}

static void draw_fill_of(const struct grid *grid, struct area cell, const void *row)
{
    const struct stage_row *stage = row;

    if (!repeats_stage(grid, row) && stage->input_frames > 0)
        draw_bar(cell, style_of_stage(stage), stage->input_full / stage->input_frames);
}

/* The sleep of a healthy stage is dim, or every timer would show as a full bar. */
static void draw_shares(const struct grid *grid, struct area cell, const void *row)
{
    const struct stage_row *stage = row;

    if (repeats_stage(grid, row) || isnan(stage->busy_percent))
        return;

    const enum style style = style_of_stage(stage);
    const double working =
        fmin(stage->busy_percent, stage->cpu_user_percent + stage->cpu_system_percent);
    const struct bar_part parts[] = {
        {working, style, U'■'},
        {stage->busy_percent - working, style == STYLE_GOOD ? STYLE_DIM : style, U'■'},
        {stage->blocked_percent, style == STYLE_GOOD ? STYLE_PLAIN : STYLE_WARNING, U'▹'}};
    draw_parts(cell, parts, COUNT_OF(parts));
}

static void draw_history(const struct grid *grid, struct area cell, const void *row)
{
    const struct stage_line *line = row;

    draw_trail(grid->context, cell,
               (struct trail){{{&stage_table, &line->stage},
                               {line->original ? &tracker_table : NULL, line->original}}});
}

static bool has_fills(const struct grid *grid)
{
    return ((const struct stage_pane *)grid)->has_fills;
}

static bool has_shares(const struct grid *grid)
{
    return ((const struct stage_pane *)grid)->has_shares;
}

static bool has_history(const struct grid *grid)
{
    return ((const struct stage_pane *)grid)->has_history;
}

static const struct grid_ops ops = {
    .extras = {{"", "inputFull", 4, 10, 1, draw_fill_of, has_fills},
               {"TIME", "starvedPercent", 10, 20, 1, draw_shares, has_shares},
               {"SPIKES", NULL, 8, 16, 6, draw_history, has_history}},
    .hides = cells_hide_source,
    .draw_cell = draw_cell,
    .arrange = arrange,
    .rank = rank_of,
    .hides_blank = true,
    .when_empty = "No pipeline is at work just now.",
};

static struct column join_column(size_t index)
{
    struct column column = *table_column(chosen[index].table, chosen[index].key);

    column.priority = chosen[index].priority;
    column.optional = chosen[index].optional;
    column.width = chosen[index].width ? chosen[index].width : column.width;
    if (chosen[index].table == &tracker_table) {
        column.is_tied = column.priority == TRACKER_PRIORITY && !column.identity;
        column.offset += offsetof(struct stage_line, tracker);
        column.key = column.identity              ? "tracker"
                     : column.type == COLUMN_SPAN ? "trackerOldMs"
                                                  : column.key;
        column.width = (uint8_t)(column_is_numeric(&column) ? FIGURE_WIDTH : column.width);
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
    stage_lines_free(&pane->lines);
    free(pane);
}

static void fit(struct grid *grid, size_t lines, bool zoomed)
{
    struct stage_pane *pane = (struct stage_pane *)grid;

    grid->stale |= !asks_about_trackers(pane) && (lines != pane->room || zoomed != pane->is_zoomed);
    pane->is_zoomed = zoomed;
    pane->room = lines;
}

static struct pick selected(struct grid *grid)
{
    return (struct pick){grid_selected(grid) ? &stage_table : NULL, grid_selected(grid)};
}

const struct pane_ops stage_pane_ops = {create, destroy, take_frame, fit, selected};

void stage_pane_annotate(const struct grid *grid, struct strbuf *title)
{
    if (has_shares(grid))
        strbuf_add_text(title, ": ■ busy  ▹ blocked  · starved");
    if (fills_are_a_snapshot(grid_frame(grid)))
        strbuf_add_text(title, "; " SNAPSHOT_NOTE);
}
