#include "output/columns/columns.h"
#include "ui/dashboard/dashboard_state.h"
#include "ui/dashboard/detail.h"
#include "ui/dashboard/frame_lists.h"
#include "ui/dashboard/log_view.h"
#include "ui/dashboard/why_page.h"
#include "ui/graph/graph_view.h"

static struct panes *panes_of(struct view *view)
{
    return &((struct dashboard *)view)->panes;
}

/* Passes over the panes that are empty. */
static void cycle_focus(struct view *view, int direction)
{
    struct panes *panes = panes_of(view);

    for (size_t i = 1; i <= pane_count; i++) {
        const size_t pane = (panes->focus + (direction > 0 ? i : pane_count - i)) % pane_count;

        if (panes_has_rows(panes, pane)) {
            panes->focus = pane;
            return;
        }
    }
}

static void focus_on(struct view *view, int pane)
{
    if (panes_shows(panes_of(view), (size_t)pane))
        panes_of(view)->focus = (size_t)pane;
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
    return false;
}

static void drop_filters(struct view *view)
{
    for (size_t i = 0; i < pane_count; i++)
        grid_set_filter(panes_grid(panes_of(view), i), NULL);
}

static bool is_zoomed(struct view *view)
{
    return panes_of(view)->zoomed;
}

static void open_selected(struct view *view)
{
    const void *row = panes_selected(panes_of(view));

    if (row)
        detail_open(view, pane_kinds[panes_of(view)->focus].table, row);
}

/* For the keys that work from any pane, whose effect must not be out of sight. */
static struct process_pane *reveal_processes(struct view *view)
{
    struct panes *panes = panes_of(view);

    if (panes_processes(panes)->grid.height == 0)
        panes->focus = pane_of(&process_table);
    return panes_processes(panes);
}

static void sort_by_cpu(struct view *view)
{
    grid_sort_by(&reveal_processes(view)->grid, table_column(&process_table, "cpuPercent"));
}

static void sort_by_memory(struct view *view)
{
    grid_sort_by(&reveal_processes(view)->grid, table_column(&process_table, "rssMiB"));
}

static void toggle_tree(struct view *view)
{
    struct process_pane *pane = reveal_processes(view);

    process_pane_set_shape(pane, !pane->tree, pane->threads);
}

static void toggle_threads(struct view *view)
{
    struct process_pane *pane = reveal_processes(view);
    struct attention *attention = session_attention(view->player->session);

    process_pane_set_shape(pane, pane->tree, !pane->threads);
    if (attention && pane->threads) {
        attention->threads = true;
        player_hurry(view->player);
    }
}

static const struct binding pane_bindings[] = {
    {{K_TAB}, "pane", "the next pane", .act_with = cycle_focus, 1, .priority = 1},
    {{K_BACK_TAB}, NULL, "the pane before", .act_with = cycle_focus, -1},
    {{'1'}, NULL, "the pane with that number", .act_with = focus_on, .run = PANE_LIMIT},
    {{K_ENTER}, "detail", "open the selected row", open_selected, .priority = 1},
    {{'f', '+'}, "zoom", "zoom the pane to the full screen, or back", toggle_zoom, .priority = 4},
    {{K_ESCAPE}, "unfilter", "drop every filter", drop_filters, .applies = is_filtered, 1},
    {{K_ESCAPE}, "unzoom", "show every pane again", toggle_zoom, .applies = is_zoomed, 1},
    {{'P'}, "cpu", "sort the processes by CPU", sort_by_cpu, .priority = 3},
    {{'M'}, "rss", "sort the processes by memory", sort_by_memory, .priority = 3},
    {{'t', K_F5}, "tree", "show the processes as a tree, or not", toggle_tree, .priority = 8},
    {{'H'}, "threads", "show their threads, or not", toggle_threads, .priority = 8},
};

const struct keymap pane_keymap = KEYMAP("Panes", pane_bindings);

static void ask_why(struct view *view)
{
    why_page_open(view, pane_kinds[panes_of(view)->focus].table, panes_selected(panes_of(view)));
}

static void ask_why_overall(struct view *view)
{
    why_page_open(view, NULL, NULL);
}

static void open_graph(struct view *view)
{
    view_open(view, graph_view_create(view->player));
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
    {{'w'}, "why", "why the selected row was late, over the last minute", ask_why, .priority = 4},
    {{'W'}, NULL, "the same for everything", ask_why_overall},
    {{'g'}, "graph", "the pipeline as a graph", open_graph, .priority = 4},
    {{'l'}, "log", "the log of findings and events", open_log, .priority = 4},
    {{'m'}, "machine", "the machine: cores, pressure, heat", open_machine, .priority = 6},
    {{'S'}, "sources", "every source and its state", open_sources, .priority = 7},
    {{'B'}, NULL, "every buffer and its fill", open_buffers},
    {{'b'}, "files", "browse the captures, logs and traces in --dir", open_browser, .priority = 7},
};

const struct keymap views_keymap = KEYMAP("Other views", view_bindings);
