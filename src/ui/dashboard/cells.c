#include "ui/dashboard/cells.h"

#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/budget_cells.h"
#include "ui/widget/chart.h"

enum {
    CALM_PERCENT = 100, /* a rise of this many points fills a chart, so that noise stays flat */
    IDLE_PERCENT = 2,   /* what stays below this would be a flat line, and gets none */
    NORMAL_FRAMES = 48, /* that say what is normal */
};

/* Columns whose value is worth a look from that level on. */
static const struct {
    const char *key;
    double warning, bad;
} levels[] = {
    {"waitPercent", 20, 50},       {"blockedPercent", 10, 50},     {"backlogPercent", 50, 90},
    {"invalidMessages", 1, NAN},   {"overruns", 1, NAN},           {"lost", 1, NAN},
    {"negative", 1, NAN},          {"stealPercent", 5, 20},        {"irqPercent", 20, 50},
    {"throttledPercent", 5, 50},   {"cpuPressurePercent", 20, 50}, {"memoryPressurePercent", 5, 20},
    {"ioPressurePercent", 20, 50}, {"udpDrops", 1, NAN},           {"oldMs", 1, NAN},
    {"fullInMs", 1, NAN},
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
    const int trouble = table->trouble ? table->trouble(row) : 0;
    /* Figures are no warning where a stage only waits, a service is well, or nobody watches. */
    const bool is_bystander =
        (table == &stage_table && column->type != COLUMN_SPAN && !column->counts_mishaps) ||
        (table == &service_table && trouble <= 0) ||
        (table == &process_table && !((const struct process_row *)row)->watched);

    if (column_is_numeric(column))
        return is_bystander ? STYLE_PLAIN : style_of_number(column, column_number(column, row));

    const bool is_state = text_equal(column->key, "status") || text_equal(column->key, "state");
    if (trouble < 0)
        return STYLE_DIM;
    if (table == &stage_table && !is_state && text_equal(table_text(table, row, "state"), "stale"))
        return STYLE_DIM;
    if (trouble > 0 && (is_state || column == table->columns || text_equal(column->key, "name")))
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
    const char *first = NULL;

    if (!frame || !text_equal(column->key, "source"))
        return false;
    for (size_t i = 0; i < frame->stages.count; i++) {
        const char *source = frame->stages.items[i].source;

        if (source_is_machine(source))
            continue;
        if (first && !text_equal(source, first))
            return false;
        first = source;
    }
    return true;
}

static bool row_is_victim(const struct frame *frame, const struct table *table, const void *row)
{
    return frame_blame_of(frame, table_text(table, row, "name"),
                          table_text(table, row, "source")) == BLAME_VICTIM;
}

void draw_frame_cell(const struct player *player, struct grid_cell cell, const struct table *table,
                     const struct column *column, const void *row)
{
    enum style style = cell_style(table, column, row);

    /* Red is kept for causes, so that the eye goes to them. */
    if (style == STYLE_BAD && !column_is_numeric(column) &&
        row_is_victim(player->frame, table, row))
        style = STYLE_WARNING;
    /* A chain loses an item now and then, and that matters only beside a finding. */
    if (table == &hop_table && !frame_has_trouble(player->frame))
        style = STYLE_PLAIN;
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

void draw_tracker_cell(const struct player *player, struct grid_cell cell,
                       const struct column *column, const struct tracker_row *tracker)
{
    const struct tracker_row readable = tracker_row_readable(tracker);

    cell.column = column;
    cell.row = &readable;
    draw_frame_cell(player, cell, &tracker_table, column, tracker);
}

/* Returns the last step's table. */
static const struct table *complete_trail(struct trail *trail)
{
    size_t last = 0;

    while (last + 1 < TRAIL_LENGTH && trail->steps[last + 1].table)
        last++;
    if (!trail->column)
        trail->column = table_spark_column(trail->steps[last].table);
    return trail->steps[last].table;
}

/* Most rows are idle, so the frames that only say what is normal are read when one is not. */
static bool has_moved(struct player *player, const struct trail *trail, int frames, double idle)
{
    const size_t count = (size_t)int_min(frames, NORMAL_FRAMES);
    double values[NORMAL_FRAMES];

    history_read(&player->history, trail, values, count);
    for (size_t i = 0; i < count; i++)
        if (fabs(values[i]) > idle)
            return true;
    return false;
}

void draw_trail(struct player *player, struct area cell, struct trail trail)
{
    const struct table *table = trail.steps[0].table;
    const struct service_row *service =
        complete_trail(&trail) == &service_table ? trail.steps[0].row : NULL;
    const bool is_percent = text_ends_with(trail.column->key, "Percent");
    const bool is_troubled =
        table->trouble && trail.steps[0].row && table->trouble(trail.steps[0].row) > 0;
    double values[NORMAL_FRAMES];

    if (service && service->status == SERVICE_IDLE) /* it has no rate to keep */
        return;
    if (!is_troubled && !has_moved(player, &trail, cell.width, is_percent ? IDLE_PERCENT : 0))
        return;
    history_read(&player->history, &trail, values, NORMAL_FRAMES);
    draw_departures(cell, is_troubled ? STYLE_WARNING : STYLE_HUE, values, NORMAL_FRAMES,
                    (struct norm){service ? service->expected_hz : NAN, service != NULL,
                                  is_percent ? CALM_PERCENT : 0});
}

void draw_trail_level(struct player *player, struct area cell, struct trail trail, double top)
{
    const size_t count = (size_t)int_min(cell.width, HISTORY_LENGTH);
    double values[HISTORY_LENGTH];

    complete_trail(&trail);
    history_read(&player->history, &trail, values, count);
    draw_sparkline(cell, STYLE_HUE, values, count, top);
}

void cells_draw_history(const struct grid *grid, struct area cell, const void *row)
{
    draw_trail(grid->context, cell, (struct trail){{{grid->table, row}}});
}

const char *format_fill(char text[FILL_TEXT_SIZE], double full, double all)
{
    char part[NUMBER_TEXT_SIZE], whole[NUMBER_TEXT_SIZE];

    if (isnan(full) || !(all > 0))
        return NULL;
    snprintf(text, FILL_TEXT_SIZE, "%s/%s", number_fixed(part, full, 0, 4),
             number_fixed(whole, all, 0, 4));
    return text;
}

void draw_fill_bar(struct area cell, double full, double all)
{
    /* One frame in use is only the one being worked on. */
    if (all > 0)
        draw_bar(cell, full <= 1 ? STYLE_GOOD : style_of_load(full / all), full / all);
}

bool fills_are_a_snapshot(const struct frame *frame)
{
    return frame && frame->buffers.count > 0 && frame->buffers.items[0].snapshot;
}
