#include "ui/dashboard/cells.h"

#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/budget_cells.h"
#include "ui/widget/chart.h"

enum {
    CALM_PERCENT = 25, /* the least top of a scale of CPU, so that noise stays flat */
    IDLE_PERCENT = 2,  /* what stays below this would be a flat line, and gets none */
    FILL_TEXT_WIDTH = 5,
};

/* Columns whose value is worth a look from that level on. */
static const struct {
    const char *key;
    double warning, bad;
} levels[] = {
    {"waitPercent", 20, 50},     {"blockedPercent", 10, 50}, {"backlogPercent", 50, 90},
    {"invalidMessages", 1, NAN}, {"overruns", 1, NAN},       {"lost", 1, NAN},
    {"negative", 1, NAN},        {"stealPercent", 5, 20},    {"irqPercent", 20, 50},
    {"udpDrops", 1, NAN},        {"oldMs", 1, NAN},          {"fullInMs", 1, NAN},
};

static enum style style_of_number(const struct column *column, double value)
{
    for (size_t i = 0; value >= 1 && i < COUNT_OF(levels); i++)
        if (value >= levels[i].warning && strcmp(column->key, levels[i].key) == 0)
            return value >= levels[i].bad ? STYLE_BAD : STYLE_WARNING;
    return STYLE_PLAIN;
}

enum style cell_style(const struct table *table, const struct column *column, const void *row)
{
    const bool is_bystander =
        table == &process_table && !((const struct process_row *)row)->watched;

    if (column_is_numeric(column))
        return is_bystander ? STYLE_PLAIN : style_of_number(column, column_number(column, row));

    const int trouble = table->trouble ? table->trouble(row) : 0;
    const bool is_state = text_equal(column->key, "status") || text_equal(column->key, "state");
    if (trouble < 0)
        return STYLE_DIM;
    if (trouble > 0 && (is_state || text_equal(column->key, "name")))
        return trouble > 1 || table == &process_table ? STYLE_BAD : STYLE_WARNING;
    if (table == &service_table && is_state)
        return STYLE_GOOD;
    if (table == &source_table && is_state)
        return ((const struct source_row *)row)->status == SOURCE_AVAILABLE ? STYLE_GOOD
                                                                            : STYLE_WARNING;
    return STYLE_PLAIN;
}

bool cells_hide_source(const struct grid *grid, const struct column *column)
{
    const struct frame *frame = grid_frame(grid);

    if (!frame || !text_equal(column->key, "source"))
        return false;
    for (size_t i = 1; i < frame->stages.count; i++)
        if (!text_equal(frame->stages.items[i].source, frame->stages.items[0].source))
            return false;
    return true;
}

void draw_frame_cell(const struct player *player, struct grid_cell cell, const struct table *table,
                     const struct column *column, const void *row)
{
    const enum style style = cell_style(table, column, row);

    if (style != STYLE_PLAIN)
        cell.style = style;
    if (budget_breaks_cell(player->frame, table, row, column)) {
        cell.style = STYLE_BAD;
        draw_char(cell.gap, 0, 0, STYLE_BAD, '!');
    }
    grid_draw_cell(cell);
}

void cells_draw(const struct grid *grid, struct grid_cell cell)
{
    draw_frame_cell(grid->context, cell, grid->table, cell.column, cell.row);
}

void draw_trail(struct player *player, struct area cell, struct trail trail, double top)
{
    const size_t count = (size_t)int_min(cell.width, HISTORY_LENGTH);
    double values[HISTORY_LENGTH];
    size_t last = 0;
    bool has_moved = false;

    while (last + 1 < TRAIL_LENGTH && trail.steps[last + 1].table)
        last++;
    trail.column = table_spark_column(trail.steps[last].table);
    history_read(&player->history, &trail, values, count);

    const bool is_percent = text_ends_with(trail.column->key, "Percent");
    for (size_t i = 0; i < count; i++)
        has_moved |= fabs(values[i]) > (is_percent ? IDLE_PERCENT : 0);
    if (has_moved)
        draw_sparkline(cell, STYLE_HUE, values, count, is_percent ? CALM_PERCENT : top);
}

void cells_draw_history(const struct grid *grid, struct area cell, const void *row)
{
    double top = 0;

    if (grid->table == &service_table)
        top = ((const struct service_row *)row)->expected_hz;
    else if (grid->table == &buffer_table)
        top = ((const struct buffer_row *)row)->frames;
    draw_trail(grid->context, cell, (struct trail){{{grid->table, row}}}, top);
}

void draw_fill_level(struct area cell, double full, double all)
{
    char part[NUMBER_TEXT_SIZE], whole[NUMBER_TEXT_SIZE], text[2 * NUMBER_TEXT_SIZE];

    if (isnan(full) || !(all > 0)) {
        draw_text(cell, 0, 0, STYLE_PLAIN, "-");
        return;
    }
    snprintf(text, sizeof text, "%s/%s", number_fixed(part, full, 0, 4),
             number_fixed(whole, all, 0, 4));

    const int width = int_max(FILL_TEXT_WIDTH, cells_of(text));
    draw_bar(area_take_left(&cell, cell.width - width - 1), style_of_load(full / all), full / all);
    draw_text(cell, cell.width > width, 0, STYLE_PLAIN, text);
}

void draw_level_word(struct area cell, const char *state)
{
    const bool is_backed_up = text_equal(state, link_level_names[LEVEL_FULL]) ||
                              text_equal(state, link_level_names[LEVEL_FILLING]);

    draw_text(cell, 0, 0, is_backed_up ? STYLE_WARNING : STYLE_PLAIN, state);
}

bool fills_are_a_snapshot(const struct frame *frame)
{
    return frame && frame->buffers.count > 0 && frame->buffers.items[0].snapshot;
}
