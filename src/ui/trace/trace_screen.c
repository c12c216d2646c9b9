#include "ui/trace/trace_screen.h"

#include <math.h>

#include "base/text.h"
#include "output/trace/scope_columns.h"

static bool is_no_latency(const struct grid *grid, const struct column *column)
{
    static const char *const shown[] = {"name",  "count", "minMs", "meanMs", "p50Ms",
                                        "p95Ms", "p99Ms", "maxMs", NULL};

    (void)grid;
    return text_index(shown, column->key) < 0;
}

static bool is_not_for_one_frame(const struct grid *grid, const struct column *column)
{
    static const char *const shown[] = {"name",   "count", "totalMs", "selfMs",
                                        "meanMs", "maxMs", NULL};

    (void)grid;
    return text_index(shown, column->key) < 0;
}

/* A thread's scope and an async one may share a name. */
static void draw_scope_cell(const struct grid *grid, struct grid_cell cell)
{
    static const char tag[] = " async";

    if (cell.column == &grid->table->columns[0] && ((const struct scope_row *)cell.row)->async &&
        cell.area.width > 2 * (int)strlen(tag))
        draw_text(area_take_right(&cell.area, (int)strlen(tag)), 0, 0,
                  cell.style == STYLE_PLAIN ? STYLE_DIM : cell.style, tag);
    grid_draw_cell(cell);
}

/* The grouping decides the table, so a change of it starts the grid afresh, in the same order. */
static void set_table(struct grid *grid, const struct table *table, const struct grid_ops *ops)
{
    const struct grid old = *grid;

    if (old.table == table)
        return;
    if (old.table)
        grid_free(grid);
    grid_init(grid, table, ops, NULL);
    grid_set_filter(grid, old.filter);
    if (old.ordering.column)
        grid->ordering =
            (struct ordering){table_column(table, old.ordering.column->key), old.ordering.reversed};
}

static void refresh_flame(struct trace_screen *screen)
{
    const struct trace_watch *watch = screen->watch;
    struct flame *flame = &screen->flame;

    if (!watch->has_figures || watch->restarts != screen->restarts)
        flame_free(flame);
    screen->restarts = watch->restarts;
    if (!watch->has_figures)
        return;

    const bool is_new = !flame->trace;
    flame_set_trace(flame, &watch->trace, &watch->report.scopes);
    if (is_new && !isnan(screen->at)) {
        const nanos offset = from_seconds(fmin(screen->at, to_seconds(flame->length)));

        flame_show(flame, flame->from + offset,
                   flame->length > SECOND ? SECOND : flame->length - offset);
    } else if (is_new && watch->config.follow) {
        flame_pin(flame, SECOND);
    }
}

/* The latency pane lends its place to a chosen frame, for which other columns matter. */
static void fit_latency_pane(struct trace_screen *screen)
{
    static const struct grid_ops ops[] = {
        {.hides = is_no_latency, .draw_cell = draw_scope_cell},
        {.hides = is_not_for_one_frame, .draw_cell = draw_scope_cell},
    };
    const struct trace_watch *watch = screen->watch;
    struct grid *grid = &screen->grids[TRACE_PANE_LATENCY];
    const bool shows_frame = watch->chosen;

    grid->ops = &ops[shows_frame];
    if (shows_frame != screen->shows_frame) {
        grid_sort_by(grid,
                     scope_column_named(watch->config.grouping, shows_frame ? "self" : "p95"));
        grid_unselect(grid);
    }
    screen->shows_frame = shows_frame;
}

void trace_screen_refresh_tables(struct trace_screen *screen)
{
    static const struct grid_ops ops = {.draw_cell = draw_scope_cell};
    const struct trace_watch *watch = screen->watch;
    const struct scopes *scopes[] = {&watch->recent, &watch->report.scopes};

    for (size_t i = 0; i < COUNT_OF(screen->grids); i++) {
        set_table(&screen->grids[i], scope_table(watch->config.grouping), &ops);
        grid_set_rows(&screen->grids[i],
                      watch->has_figures ? ROWS_OF(scopes[i]->rows) : (struct rows){0});
    }
    fit_latency_pane(screen);
}

void trace_screen_refresh(struct trace_screen *screen)
{
    trace_screen_refresh_tables(screen);
    refresh_flame(screen);
}

const struct scope_row *trace_screen_scope(struct trace_screen *screen)
{
    return grid_selected(&screen->grids[screen->chooser]);
}
