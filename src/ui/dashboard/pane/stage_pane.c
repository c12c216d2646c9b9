#include "ui/dashboard/pane/stage_pane.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/graph/graph_order.h"
#include "ui/widget/chart.h"

enum {
    FIGURE_WIDTH = 6,
    PLACE_LIMIT = 2 * GRAPH_NODE_LIMIT,
};

struct stage_line {
    struct stage_row stage;
    struct tracker_row tracker;         /* all unknown for a stage that has none */
    const struct tracker_row *original; /* the frame's own; NULL for none */
    int rank;
};

struct stage_pane {
    struct grid grid;
    struct table table;
    struct column columns[GRID_COLUMN_LIMIT];
    size_t stage_columns; /* these come first */
    ARRAY(struct stage_line) lines;
    ARRAY(int) ranks; /* of the frame's stages */
    struct arena names;
    bool has_fills, has_shares, has_history;
    size_t room; /* in lines; as many trackers of each stage are shown as fit, and at least one */
};

/* The columns of the two tables that the pane has, with their priority when side by side. */
static const struct {
    const struct table *table;
    const char *key;
    uint8_t priority;
    bool optional;
} chosen[] = {
    {&stage_table, "name", 0},
    {&stage_table, "source", 1},
    {&stage_table, "pid", 7},
    {&stage_table, "state", 1},
    {&stage_table, "cpuUserPercent", 1},
    {&stage_table, "cpuSystemPercent", 5},
    {&stage_table, "inputFull", 0},
    {&stage_table, "busyPercent", 1, .optional = true},
    {&stage_table, "blockedPercent", 1, .optional = true},
    {&stage_table, "starvedPercent", 1, .optional = true},
    {&stage_table, "rateHz", 2},
    {&stage_table, "bytesPerSecond", 4},
    {&stage_table, "activity", 3},
    {&stage_table, "dropsPerSecond", 3},
    {&stage_table, "oldMs", 0},
    {&stage_table, "class", 8},
    {&tracker_table, "name", 2},
    {&tracker_table, "current", 2},
    {&tracker_table, "unit", 2},
    {&tracker_table, "oldMs", 2},
    {&tracker_table, "avg", 5},
    {&tracker_table, "std", 8},
    {&tracker_table, "min", 8},
    {&tracker_table, "max", 6},
    {&tracker_table, "p99", 1, .optional = true},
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

static void add_stage(struct stage_pane *pane, const struct stage_row *stage, int rank,
                      size_t per_stage)
{
    struct stage_line line = {*stage, .rank = rank};

    table_clear_row(&tracker_table, &line.tracker);
    for (size_t i = 0; i == 0 || i < size_min(stage->trackers.count, per_stage); i++) {
        if (i < stage->trackers.count)
            line.original = &stage->trackers.items[i];
        if (line.original)
            line.tracker = *line.original;
        if (!row_matches(&pane->table, &line, pane->grid.filter))
            continue;
        line.tracker.name = name_without_unit(line.tracker.name, &pane->names);
        *array_push(&pane->lines) = line;
    }
}

/* The lines depend on the filter and the order, so they are made when the listing is. */
static bool arrange(struct grid *grid)
{
    struct stage_pane *pane = (struct stage_pane *)grid;
    const struct frame *frame = grid_frame(grid);

    if (!frame || pane->ranks.count != frame->stages.count)
        return false;

    const size_t per_stage = trackers_per_stage(pane, frame);
    pane->lines.count = 0;
    arena_free(&pane->names);
    for (size_t i = 0; i < frame->stages.count; i++)
        add_stage(pane, &frame->stages.items[i], pane->ranks.items[i], per_stage);
    listing_fill(&grid->listing, &pane->table, ROWS_OF(pane->lines), NULL);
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

/* Trouble first, and then as the data flows. */
static void rank_stages(struct stage_pane *pane, const struct frame *frame)
{
    struct frame stages_only = {0};
    struct graph graph;

    memcpy(&stages_only.stages, &frame->stages, sizeof frame->stages);
    memcpy(&stages_only.buffers, &frame->buffers, sizeof frame->buffers);
    graph_build(&graph, &stages_only);

    uint32_t *order = graph_flow_order(&graph);
    pane->ranks.count = 0;
    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *stage = &frame->stages.items[i];
        const int trouble = stage_table.trouble(stage);

        *array_push(&pane->ranks) =
            PLACE_LIMIT * (trouble + (trouble > 1 && frame_blames(frame, stage->name, 0)));
    }
    for (size_t place = 0; place < graph.nodes.count; place++) {
        const struct graph_node *node = &graph.nodes.items[order[place]];

        if (node->kind == GRAPH_STAGE && node->stage)
            pane->ranks.items[node->stage - frame->stages.items] += GRAPH_NODE_LIMIT - (int)place;
    }
    free(order);
    graph_free(&graph);
}

/* The input's column is as wide as the deepest buffer needs, so that its bar keeps its room. */
static void note_contents(struct stage_pane *pane, const struct frame *frame)
{
    const size_t input = (size_t)(table_column(&pane->table, "inputFull") - pane->columns);
    char text[FILL_TEXT_SIZE];

    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *stage = &frame->stages.items[i];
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

static size_t take_frame(struct grid *grid)
{
    struct stage_pane *pane = (struct stage_pane *)grid;

    rank_stages(pane, grid_frame(grid));
    note_contents(pane, grid_frame(grid));
    grid_set_rows(grid, (struct rows){0});
    return count_all_lines(grid_frame(grid));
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

static void draw_fill_of(const struct grid *grid, struct area cell, const void *row)
{
    const struct stage_row *stage = row;

    if (!repeats_stage(grid, row))
        draw_fill_bar(cell, stage->input_full, stage->input_frames);
}

static void draw_shares(const struct grid *grid, struct area cell, const void *row)
{
    const struct stage_row *stage = row;

    if (repeats_stage(grid, row) || isnan(stage->busy_percent))
        return;

    const int trouble = stage_table.trouble(stage);
    const struct bar_part parts[] = {
        {stage->busy_percent, trouble > 1 ? STYLE_BAD : STYLE_GOOD, U'■'},
        {stage->blocked_percent, trouble > 0 ? STYLE_WARNING : STYLE_PLAIN, U'▹'}};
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
};

static struct column join_column(size_t index)
{
    struct column column = *table_column(chosen[index].table, chosen[index].key);

    column.priority = chosen[index].priority;
    column.optional = chosen[index].optional;
    if (chosen[index].table == &tracker_table) {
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
    array_free(&pane->lines);
    array_free(&pane->ranks);
    arena_free(&pane->names);
    free(pane);
}

static void fit(struct grid *grid, size_t lines, bool zoomed)
{
    struct stage_pane *pane = (struct stage_pane *)grid;

    (void)zoomed;
    grid->stale |= lines != pane->room;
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
