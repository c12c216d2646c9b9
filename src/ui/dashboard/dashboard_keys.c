#include "output/columns/columns.h"
#include "ui/dashboard/dashboard_state.h"
#include "ui/dashboard/detail/detail.h"
#include "ui/dashboard/frame_lists.h"
#include "ui/dashboard/log_view.h"
#include "ui/dashboard/why_page.h"
#include "ui/graph/graph_view.h"
#include "ui/widget/column_chooser.h"

/* Passes over the panes that are empty. */
static void cycle_focus(struct view *view, int direction)
{
    struct panes *panes = panes_of(view);
    size_t place = 0;

    while (panes->order[place] != panes->focus)
        place++;
    for (size_t i = 1; i <= pane_count; i++) {
        const size_t pane =
            panes->order[(place + (direction > 0 ? i : pane_count - i)) % pane_count];

        if (panes_has_rows(panes, pane)) {
            panes->focus = pane;
            return;
        }
    }
}

static void focus_on(struct view *view, int number)
{
    const size_t pane = panes_at(panes_of(view), (size_t)number);
    struct strbuf reason = {0};

    if (panes_has_rows(panes_of(view), pane)) {
        panes_of(view)->focus = pane;
    } else if (pane < pane_count && pane_kinds[pane].remedy) {
        panes_explain_absence(panes_of(view), pane, &reason);
        view_notify(view, "%s", reason.data);
    }
    strbuf_free(&reason);
}

static void toggle_zoom(struct view *view)
{
    panes_of(view)->zoomed = !panes_of(view)->zoomed;
}

static bool is_filtered(struct view *view)
{
    for (size_t i = 0; i < pane_count; i++)
        if (panes_grid(panes_of(view), i)->filter[0])
            return true;
    return panes_processes(panes_of(view))->choice.user != NULL;
}

static void drop_filters(struct view *view)
{
    struct process_pane *processes = panes_processes(panes_of(view));

    processes->choice.user = NULL;
    process_pane_choose(processes, processes->choice);
    for (size_t i = 0; i < pane_count; i++)
        grid_set_filter(panes_grid(panes_of(view), i), NULL);
}

static bool is_zoomed(struct view *view)
{
    return panes_of(view)->zoomed;
}

static void open_selected(struct view *view)
{
    const struct pick pick = panes_selected(panes_of(view));

    if (pick.table)
        detail_open(view, pick.table, pick.row);
}

static void choose_columns(struct view *view)
{
    view_open(view, column_chooser_create(panes_grid(panes_of(view), panes_of(view)->focus)));
}

static const struct binding pane_bindings[] = {
    {{K_TAB}, "pane", "another pane", .act_with = cycle_focus, 1, .priority = 1},
    {{K_BACK_TAB}, .act_with = cycle_focus, -1, .is_unlisted = true},
    {{'1'}, .act_with = focus_on, .run = PANE_LIMIT},
    {{K_ENTER}, "open", "open the selected row", open_selected, .priority = 1},
    {{'f', '+'}, "zoom", "zoom the pane, or back", toggle_zoom, .priority = 4},
    {{'c', K_F2}, "columns", "choose the pane's columns", choose_columns, .priority = 7},
    {{K_ESCAPE}, "unfilter", "drop every filter", drop_filters, .applies = is_filtered, 1},
    {{K_ESCAPE}, "unzoom", "show every pane again", toggle_zoom, .applies = is_zoomed, 1},
};

const struct keymap pane_keymap = KEYMAP("Panes", pane_bindings);

static void ask_why(struct view *view)
{
    const struct pick pick = panes_selected(panes_of(view));

    why_page_open(view, pick.table, pick.row);
}

static void ask_why_overall(struct view *view)
{
    why_page_open(view, NULL, NULL);
}

/* A cursor that was never moved chooses nothing. */
static void open_graph(struct view *view)
{
    struct panes *panes = panes_of(view);
    const struct pick pick =
        panes_grid(panes, panes->focus)->selected ? panes_selected(panes) : (struct pick){0};

    view_open(view, graph_view_create(view->player, table_text(pick.table, pick.row, "name"),
                                      table_text(pick.table, pick.row, "source")));
}

static void open_browser(struct view *view)
{
    const struct dashboard *dashboard = (const struct dashboard *)view;

    view_open(view, dashboard->browse(dashboard->config, dashboard->config->dir));
}

static void open_log(struct view *view)
{
    view_open(view, log_view_create(view->player));
}

static void open_machine(struct view *view)
{
    detail_open(view, &system_table, NULL);
}

static void open_sources(struct view *view)
{
    view_open(view, list_view_of_sources(view->player));
}

static void open_buffers(struct view *view)
{
    view_open(view, list_view_of_buffers(view->player));
}

static const struct binding view_bindings[] = {
    {{'w'}, "why", "ask why: this row, or all", ask_why},
    {{'W'}, .act = ask_why_overall},
    {{'g'}, "graph", "the pipeline as a graph", open_graph, .priority = 4},
    {{'l'}, "log", "log of findings and events", open_log, .priority = 4},
    {{'m'}, "machine", "machine, sources, buffers", open_machine, .priority = 6},
    {{'S'}, "sources", .act = open_sources, .priority = 7},
    {{'B'}, .act = open_buffers},
    {{'b'}, "files", "browse the saved files", open_browser, .priority = 7},
};

const struct keymap views_keymap = KEYMAP("Other views", view_bindings);
