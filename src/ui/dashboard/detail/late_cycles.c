#include "ui/dashboard/detail/late_cycles.h"

#include <math.h>

#include "base/text.h"
#include "ui/widget/chart.h"

#define LEAST_PART 0.02 /* of a delay */

const struct delay_look delay_looks[DELAY_KIND_COUNT] = {
    [DELAY_COMPUTING] = {STYLE_HUE + 1, U'█', "computing"},
    [DELAY_CORE] = {STYLE_HUE + 2, U'▓', "waiting for a core", "waiting for a core behind"},
    [DELAY_LOCK] = {STYLE_HUE + 4, U'▒', "waiting for a lock", "waiting for a lock held by"},
    [DELAY_STAGE] = {STYLE_HUE, U'░', "waiting for a stage", "waiting for"},
    [DELAY_IO] = {STYLE_HUE + 3, U'▒', "in I/O"},
    [DELAY_SLEEP] = {STYLE_PLAIN, U'░', "asleep"},
    [DELAY_STOPPED] = {STYLE_HUE + 3, U'×', "stopped"},
};

bool late_cycle_has_part(const struct late_cycle_row *cycle, enum delay_kind kind)
{
    return cycle->part_ms[kind] > LEAST_PART * cycle->delay_ms;
}

/* A part that none of the cycles has gets no column. */
static bool hides(const struct grid *grid, const struct column *column)
{
    const struct late_cycle_row *cycles = grid->rows.items;
    const size_t kind =
        (column->offset - offsetof(struct late_cycle_row, part_ms)) / sizeof(double);

    for (size_t i = 0; kind < DELAY_KIND_COUNT && i < grid->rows.count; i++)
        if (late_cycle_has_part(&cycles[i], (enum delay_kind)kind))
            return false;
    return kind < DELAY_KIND_COUNT;
}

/* The longest delay of the table fills the bar. */
static void draw_delay(const struct grid *grid, struct area cell, const void *row)
{
    const struct late_cycle_row *cycle = row, *cycles = grid->rows.items;
    struct bar_part parts[DELAY_KIND_COUNT];
    double longest = 0;

    for (size_t i = 0; i < grid->rows.count; i++)
        longest = fmax(longest, cycles[i].delay_ms);
    for (size_t kind = 0; kind < DELAY_KIND_COUNT; kind++)
        parts[kind] =
            (struct bar_part){100 * cycle->part_ms[kind] / longest, delay_looks[kind].style, U'■'};
    draw_parts(cell, parts, COUNT_OF(parts));
}

/* The stage's own name goes without saying. */
static void draw_cell(const struct grid *grid, struct grid_cell cell)
{
    const char *stage = grid->context, *text = column_text(cell.column, cell.row);

    if (stage && text && text_starts_with(text, stage) && text[strlen(stage)] == ' ')
        cell.text = text + strlen(stage) + 1;
    grid_draw_cell(cell);
}

const struct grid_ops late_cycle_ops = {
    .extras = {{"", "delayMs", 8, 16, 5, draw_delay}}, .hides = hides, .draw_cell = draw_cell};
