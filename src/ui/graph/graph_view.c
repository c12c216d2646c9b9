#include "ui/graph/graph_view.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/detail/detail.h"
#include "ui/dashboard/header.h"
#include "ui/dashboard/player.h"
#include "ui/graph/graph_pane.h"

struct graph_view {
    struct view view;
    struct graph_pane pane;
};

static struct graph_pane *pane_of(struct view *view)
{
    return &((struct graph_view *)view)->pane;
}

static void draw(struct view *view, struct area area)
{
    graph_pane_show(pane_of(view), view->player->frame);
    graph_pane_draw(pane_of(view), header_draw(view->player, area));
}

static void describe(struct view *view, struct strbuf *out)
{
    (void)view;
    strbuf_add_text(out,
                    "Data flows from left to right. A buffer shows its full frames, and a "
                    "queue its rate and its slowest reader's backlog. "
                    "What is at fault has a ! or a heavy box. A name with a + goes on in another "
                    "row, or beyond the screen: select it. (← name) closes a cycle, and "
                    "(→ name) leads far ahead.\n\n");
}

static void destroy(struct view *view)
{
    graph_pane_free(pane_of(view));
    free(view);
}

static bool has_nodes(struct view *view)
{
    return graph_pane_selected(pane_of(view)) != NULL;
}

static bool has_search(struct view *view)
{
    return has_nodes(view) && pane_of(view)->search[0];
}

static void step_across(struct view *view, int direction)
{
    graph_pane_step(pane_of(view), direction, 0);
}

static void step_down(struct view *view, int direction)
{
    graph_pane_step(pane_of(view), 0, direction);
}

static void pan_across(struct view *view, int thirds)
{
    graph_pane_pan(pane_of(view), thirds * (pane_of(view)->width / 3 + 1), 0);
}

static void pan_down(struct view *view, int thirds)
{
    graph_pane_pan(pane_of(view), 0, thirds * int_max(1, pane_of(view)->height / 3));
}

static void pan_to_end(struct view *view, int direction)
{
    const int beyond_any_picture = 1 << 28;

    graph_pane_pan(pane_of(view), direction * beyond_any_picture, direction * beyond_any_picture);
}

static void zoom(struct view *view, int levels)
{
    graph_pane_zoom(pane_of(view), levels);
}

static void open_detail(struct view *view)
{
    static const struct table *const tables[] = {[GRAPH_STAGE] = &stage_table,
                                                 [GRAPH_BUFFER] = &buffer_table,
                                                 [GRAPH_PROCESS] = &process_table,
                                                 [GRAPH_QUEUE] = &service_table};
    const struct graph_node *node = graph_pane_selected(pane_of(view));

    if (node->row)
        detail_open(view, tables[node->kind], node->row);
    else
        view_complain(view, "nothing is known about %s but its name", node->name);
}

static void set_search(struct view *view, const char *text)
{
    text_copy(pane_of(view)->search, sizeof pane_of(view)->search, text);
    if (has_search(view))
        graph_pane_find(pane_of(view), 0);
}

static void ask_for_search(struct view *view)
{
    set_search(view, "");
    view_ask(view, &(struct question){.label = "Find", .changed = set_search});
}

static void clear_search(struct view *view)
{
    set_search(view, "");
}

static void find_next(struct view *view, int direction)
{
    if (!graph_pane_find(pane_of(view), direction))
        view_complain(view, "nothing matches %s", pane_of(view)->search);
}

static void find_fault(struct view *view)
{
    if (!graph_pane_find_fault(pane_of(view)))
        view_notify(view, "nothing here is at fault");
}

static void toggle_all(struct view *view)
{
    graph_pane_toggle_all(pane_of(view));
}

#define WITH(act, argument) .act_with = (act), (argument), has_nodes
static const struct binding bindings[] = {
    {{K_LEFT}, NULL, "select upstream, downstream", WITH(step_across, -1)},
    {{K_RIGHT}, WITH(step_across, 1)},
    {{K_UP, 'k'}, NULL, "select above, below", WITH(step_down, -1)},
    {{K_DOWN, 'j'}, WITH(step_down, 1)},
    {{K_ENTER}, "open", "the selection's detail", open_detail, .applies = has_nodes, .priority = 2},
    {{'a'}, "all", "all of it, or what fits", toggle_all, .applies = has_nodes, .priority = 1},
    {{'+', '='}, "more", "more detail, or less", WITH(zoom, 1), 1},
    {{'-', '_'}, "less", WITH(zoom, -1), 1},
    {{'/', '\\', K_F4},
     "find",
     "find a name, state, tracker",
     ask_for_search,
     .applies = has_nodes,
     .priority = 2},
    {{'n', K_F3}, "next", "the next match, or the last", .act_with = find_next, 1, has_search, 1},
    {{'N'}, .act_with = find_next, -1, has_search},
    {{K_ESCAPE}, "clear", "end the search", clear_search, .applies = has_search, .priority = 1},
    {{'!', K_TAB},
     "fault",
     "the next thing at fault",
     find_fault,
     .applies = has_nodes,
     .priority = 3},
    {{'H'}, NULL, "pan left, down, up, right", WITH(pan_across, -1)},
    {{'J'}, WITH(pan_down, 1)},
    {{'K'}, WITH(pan_down, -1)},
    {{'L'}, WITH(pan_across, 1)},
    {{K_PAGE_UP}, NULL, "pan a page up, or down", WITH(pan_down, -3)},
    {{K_PAGE_DOWN}, WITH(pan_down, 3)},
    {{K_HOME}, NULL, "pan to either corner", WITH(pan_to_end, -1)},
    {{K_END}, WITH(pan_to_end, 1)},
    {{'g'}, NULL, "return to the panes", view_close},
};

const struct keymap graph_keymap = KEYMAP("Pipeline", bindings);

struct view *graph_view_create(struct player *player, const char *name, const char *source)
{
    static const struct view_ops ops = {.keymaps = {&graph_keymap, &player_keymap},
                                        .draw = draw,
                                        .describe = describe,
                                        .destroy = destroy};
    struct graph_view *graph = xcalloc(1, sizeof *graph);

    graph->view = (struct view){.ops = &ops, .player = player};
    graph_pane_show(&graph->pane, player->frame);
    if (name)
        graph_pane_select(&graph->pane, name, source);
    return &graph->view;
}
