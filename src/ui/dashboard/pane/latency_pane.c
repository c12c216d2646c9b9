#include "ui/dashboard/pane/latency_pane.h"

#include <stdio.h>

#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/labels.h"
#include "ui/dashboard/pane/machine_latency.h"

enum {
    DURATION_CELLS = 6,
    OLD_MS = 3000, /* from which the age of the samples is worth a column */
};

struct latency_pane {
    struct grid grid;
    struct table table;
    latency_lines lines;
    struct arena arena;
    size_t source_hint;
    bool is_zoomed, has_old_samples;
};

static bool is_repeat(const struct frame *frame, const char *name, struct arena *arena)
{
    const char *suffix = ".interval";

    for (size_t i = 0; i < frame->hops.count; i++)
        if (text_equal(frame->hops.items[i].name, name))
            return true;
    return name && text_ends_with(name, suffix) &&
           frame_find_service(frame, arena_strndup(arena, name, strlen(name) - strlen(suffix)));
}

/* What comes before the last dot: a service or a stage, if it is of either. */
static const char *owner_of(const char *name, struct arena *arena)
{
    const char *dot = name ? strrchr(name, '.') : NULL;

    return dot ? arena_strndup(arena, name, (size_t)(dot - name)) : NULL;
}

static void add_own_row(struct latency_pane *pane, const struct latency_row *row)
{
    const struct frame *frame = grid_frame(&pane->grid);
    const char *owner = owner_of(row->name, &pane->arena);
    const struct service_row *service = owner ? frame_find_service(frame, owner) : NULL;
    const bool is_blank = row->count == 0 || row->max_ms == 0;
    struct latency_line line = {
        *row, is_blank ? RANK_BLANK : RANK_SOURCE, {{{&latency_table, row}}}};

    if (is_repeat(frame, row->name, &pane->arena))
        line.rank = RANK_REPEAT;
    else if (frame_blame_of(frame, row->name, row->source) == BLAME_CAUSE ||
             frame_blame_of(frame, owner, row->source) == BLAME_CAUSE)
        line.rank = RANK_TROUBLE;
    line.importance =
        service ? int_clamp(service->importance, 0, IMPORTANCE_LIMIT - 2) : IMPORTANCE_LIMIT - 1;
    line.row.name = metric_label(
        row->name, frame_source_type(frame, row->source, &pane->source_hint), &pane->arena);
    pane->has_old_samples |= row->age_ms > OLD_MS && line.rank != RANK_REPEAT;
    *array_push(&pane->lines) = line;
}

static bool is_listed(const struct latency_pane *pane, const struct latency_line *line)
{
    return pane->is_zoomed || pane->grid.filter[0] || line->rank != RANK_REPEAT;
}

static size_t take_frame(struct grid *grid, int width)
{
    struct latency_pane *pane = (struct latency_pane *)grid;
    struct player *player = grid->context;
    const struct frame *frame = player->frame;
    size_t listed = 0;

    (void)width;
    arena_free(&pane->arena);
    pane->lines.count = 0;
    pane->has_old_samples = false;
    for (size_t i = 0; i < frame->latencies.count; i++)
        add_own_row(pane, &frame->latencies.items[i]);
    if (frame_is_about_machine(frame))
        machine_latency_add(player, &pane->lines, &pane->arena);
    grid_set_rows(grid, ROWS_OF(pane->lines));
    for (size_t i = 0; i < pane->lines.count; i++)
        listed += is_listed(pane, &pane->lines.items[i]);
    return listed;
}

static bool arrange(struct grid *grid)
{
    size_t kept = 0;

    for (size_t i = 0; i < grid->listing.rows.count; i++)
        if (is_listed((const struct latency_pane *)grid, grid->listing.rows.items[i]))
            grid->listing.rows.items[kept++] = grid->listing.rows.items[i];
    grid->listing.rows.count = kept;
    return false;
}

static int rank(const struct grid *grid, const void *row)
{
    const struct latency_line *line = row;

    (void)grid;
    return IMPORTANCE_LIMIT * (int)line->rank + line->importance;
}

static bool hides(const struct grid *grid, const struct column *column)
{
    if (column->offset == offsetof(struct latency_row, age_ms))
        return !((const struct latency_pane *)grid)->has_old_samples;
    return column->offset == offsetof(struct latency_row, estimate) ||
           cells_hide_source(grid, column);
}

/* An estimate has a ~ before it, in place of a decimal. */
static const char *format_duration(char text[FILL_TEXT_SIZE], double ms, bool is_estimate)
{
    char number[NUMBER_TEXT_SIZE];

    is_estimate &= isfinite(ms);
    snprintf(text, FILL_TEXT_SIZE, "%s%s", is_estimate ? "~" : "",
             number_duration(number, ms, DURATION_CELLS - (size_t)is_estimate));
    return text;
}

static void draw_cell(const struct grid *grid, struct grid_cell cell)
{
    const struct latency_line *line = cell.row;
    const bool is_own = line->trail.steps[0].table == &latency_table;
    char text[FILL_TEXT_SIZE];

    if (cell.column->decimals > 0)
        cell.text = format_duration(text, column_number(cell.column, cell.row), line->row.estimate);
    if (cell.column == latency_table.columns && line->rank == RANK_TROUBLE)
        cell.style = STYLE_WARNING;
    draw_frame_cell(grid->context, cell, &latency_table, cell.column,
                    is_own ? line->trail.steps[0].row : cell.row);
}

static void draw_history(const struct grid *grid, struct area cell, const void *row)
{
    draw_trail(grid->context, cell, ((const struct latency_line *)row)->trail);
}

static struct grid *create(struct player *player)
{
    static const struct grid_ops ops = {.extras = {HISTORY_EXTRA("SPIKES", NULL, 2, draw_history)},
                                        hides,
                                        draw_cell,
                                        arrange,
                                        rank,
                                        .hides_blank = true,
                                        .when_empty = "Nothing is timed just now."};
    struct latency_pane *pane = xmalloc(sizeof *pane);

    *pane = (struct latency_pane){.table = latency_table};
    pane->table.row_size = sizeof(struct latency_line);
    grid_init(&pane->grid, &pane->table, &ops, player);
    return &pane->grid;
}

static void destroy(struct grid *grid)
{
    struct latency_pane *pane = (struct latency_pane *)grid;

    grid_free(grid);
    array_free(&pane->lines);
    arena_free(&pane->arena);
    free(pane);
}

static void fit(struct grid *grid, size_t lines, bool zoomed)
{
    struct latency_pane *pane = (struct latency_pane *)grid;

    (void)lines;
    grid->stale |= zoomed != pane->is_zoomed;
    pane->is_zoomed = zoomed;
}

static struct pick selected(struct grid *grid)
{
    const struct latency_line *line = grid_selected(grid);

    return line ? (struct pick){line->trail.steps[0].table, line->trail.steps[0].row}
                : (struct pick){0};
}

const struct pane_ops latency_pane_ops = {create, destroy, take_frame, fit, selected};

void latency_pane_annotate(const struct grid *grid, struct strbuf *title)
{
    const double window = grid_frame(grid)->window_seconds;
    char text[NUMBER_TEXT_SIZE];

    if (window > 0)
        strbuf_format(title, ", last %s s", number_fixed(text, window, window < 1, 4));
}

void latency_pane_summarise(struct grid *grid, int width, struct strbuf *line)
{
    const struct latency_row *first = grid_count(grid) ? grid_row(grid, 0) : NULL;
    char text[FILL_TEXT_SIZE];

    if (first)
        strbuf_format(line, "%s p99 %s", first->name ? first->name : "",
                      format_duration(text, first->p99_ms, first->estimate));
    if (grid_count(grid) > 1 && cells_of(strbuf_text(line)) + cells_of(", and 99 more") <= width)
        strbuf_format(line, ", and %zu more", grid_count(grid) - 1);
}
