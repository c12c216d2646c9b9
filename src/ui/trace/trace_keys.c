/* The keys of the trace view. */
#include <limits.h>

#include "ui/trace/trace_screen.h"

static bool in_chart(struct view *view)
{
    return has_chart(view) && trace_screen_of(view)->focus == TRACE_PANE_FLAME;
}

static bool has_scope(struct view *view)
{
    return has_chart(view) && trace_screen_scope(trace_screen_of(view));
}

static bool can_rejoin(struct view *view)
{
    const struct trace_screen *screen = trace_screen_of(view);

    return has_chart(view) && screen->watch->config.follow && !screen->watch->chosen &&
           !screen->flame.pinned;
}

static void switch_pane(struct view *view, int direction)
{
    struct trace_screen *screen = trace_screen_of(view);

    do
        screen->focus = (enum trace_pane)(((int)screen->focus + TRACE_PANE_COUNT + direction) %
                                          TRACE_PANE_COUNT);
    while (screen->focus == TRACE_PANE_LATENCY && !screen->watch->config.follow &&
           !screen->watch->chosen);
    if (screen->focus != TRACE_PANE_FLAME)
        screen->chooser = screen->focus;
}

static void maximise(struct view *view)
{
    trace_screen_of(view)->maximised ^= true;
}

static void zoom(struct view *view, int direction)
{
    flame_zoom(&trace_screen_of(view)->flame, direction > 0 ? 0.5 : 2);
}

static void pan(struct view *view, int direction)
{
    flame_pan(&trace_screen_of(view)->flame, direction * 0.25);
}

static void show_all(struct view *view)
{
    flame_show_all(&trace_screen_of(view)->flame);
}

static void rejoin(struct view *view)
{
    struct flame *flame = &trace_screen_of(view)->flame;

    flame_pin(flame, flame->pinned_length ? flame->pinned_length : flame->length);
}

/* The table follows the chart, so that n and m then take the call's scope. */
static void choose_scope_of_call(struct trace_screen *screen)
{
    struct grid *grid = &screen->grids[screen->chooser];
    const struct scope_row *rows = grid->rows.items;

    for (size_t i = 0; i < grid->rows.count; i++) {
        if (!flame_call_is_of(&screen->flame, &rows[i]))
            continue;
        if (!row_matches(grid->table, &rows[i], grid->filter))
            grid_set_filter(grid, NULL);
        grid_select(grid, &rows[i]);
    }
}

static void move(struct view *view, int lines)
{
    flame_move(&trace_screen_of(view)->flame, lines);
    choose_scope_of_call(trace_screen_of(view));
}

static void turn_page(struct view *view, int pages)
{
    move(view, pages * int_max(1, trace_screen_of(view)->flame.height - 1));
}

static void step_along(struct view *view, int direction)
{
    if (!flame_step_along(&trace_screen_of(view)->flame, direction))
        view_notify(view, "that is the %s call on this line", direction > 0 ? "last" : "first");
    choose_scope_of_call(trace_screen_of(view));
}

/* Ties the cursor to its scope, which could otherwise change as a followed trace is sorted anew. */
static const struct scope_row *hold_scope(struct trace_screen *screen)
{
    const struct scope_row *scope = trace_screen_scope(screen);

    grid_select(&screen->grids[screen->chooser], scope);
    if (screen->maximised)
        screen->focus = TRACE_PANE_FLAME;
    return scope;
}

static void step_through(struct view *view, int direction)
{
    struct trace_screen *screen = trace_screen_of(view);

    if (!flame_step_through(&screen->flame, hold_scope(screen), direction))
        view_notify(view, "back at the %s call", direction > 0 ? "first" : "last");
}

/* The slowest of those that the table counts, so that it matches the MAX column. */
static void show_slowest(struct view *view)
{
    struct trace_screen *screen = trace_screen_of(view);
    const struct scope_request among = screen->chooser == TRACE_PANE_LATENCY
                                           ? trace_watch_recent(screen->watch)
                                           : (struct scope_request){0};

    flame_select_slowest(&screen->flame, hold_scope(screen), among);
}

static void narrow(struct view *view, const char *text)
{
    struct trace_screen *screen = trace_screen_of(view);

    grid_set_filter(&screen->grids[screen->chooser], text);
    grid_move(&screen->grids[screen->chooser], -INT_MAX / 2);
}

static void find(struct view *view, const char *text)
{
    struct trace_screen *screen = trace_screen_of(view);
    struct grid *grid = &screen->grids[screen->chooser];

    for (size_t i = 0; i < grid->rows.count; i++)
        if (strcmp(((const struct scope_row *)grid->rows.items)[i].name, text) == 0)
            grid_select(grid, table_row(grid->table, grid->rows, i));
    if (*text && has_scope(view)) {
        step_through(view, 1);
    } else if (*text) {
        view_complain(view, "no scope matches '%s'", text);
        grid_set_filter(grid, NULL);
    }
}

static void ask_for_scope(struct view *view)
{
    view_ask(view, &(struct question){"Find", .changed = narrow, .answered = find});
}

static void regroup(struct view *view)
{
    struct trace_screen *screen = trace_screen_of(view);
    const bool by_name = screen->watch->config.grouping == SCOPES_BY_NAME;
    struct error error;

    if (!trace_watch_regroup(screen->watch, by_name ? SCOPES_BY_PATH : SCOPES_BY_NAME, &error))
        view_complain(view, "%s", error.text);
    trace_screen_refresh(screen);
    choose_scope_of_call(screen);
}

// clang-format off
static const struct binding bindings[] = {
    {{K_TAB}, "pane", "the next pane", .act_with = switch_pane, 1, has_chart, 3},
    {{K_BACK_TAB}, NULL, "the pane before", .act_with = switch_pane, -1, has_chart},
    {{'/'}, "find", "find a scope, and show its first call", ask_for_scope, .applies = has_chart, 1},
    {{'n'}, "next", "the scope's next call, on any thread", .act_with = step_through, 1, has_scope, 2},
    {{'N'}, NULL, "the scope's call before", .act_with = step_through, -1, has_scope},
    {{'m', K_ENTER}, "slowest", "the scope's slowest call", show_slowest, .applies = has_scope, 1},
    {{'+', '='}, "in", "zoom in", .act_with = zoom, 1, has_chart, 2},
    {{'-', '_'}, "out", "zoom out", .act_with = zoom, -1, has_chart, 2},
    {{K_LEFT}, NULL, "pan to earlier times", .act_with = pan, -1, has_chart},
    {{K_RIGHT}, "pan", "pan to later times", .act_with = pan, 1, has_chart, 5},
    {{'0'}, "all", "show the whole trace", show_all, .applies = has_chart, 4},
    {{'Z'}, "newest", "stay at the end of a followed trace", rejoin, .applies = can_rejoin, 1},
    {{K_UP, 'k'}, NULL, "in the chart, the call above", .act_with = move, -1, in_chart},
    {{K_DOWN, 'j'}, NULL, "in the chart, the call below", .act_with = move, 1, in_chart},
    {{K_PAGE_UP}, NULL, "in the chart, a page up", .act_with = turn_page, -1, in_chart},
    {{K_PAGE_DOWN}, NULL, "in the chart, a page down", .act_with = turn_page, 1, in_chart},
    {{','}, NULL, "the call to the left, of any scope", .act_with = step_along, -1, has_chart},
    {{'.'}, NULL, "the call to the right, of any scope", .act_with = step_along, 1, has_chart},
    {{'p'}, "path/name", "group scopes by path, or by name", regroup, .applies = has_chart, 6},
    {{'f'}, "fill", "fill the screen with the pane, or split it", maximise, .applies = has_chart, 6},
};
// clang-format on

const struct keymap trace_keymap = KEYMAP("Trace", bindings);
