#include "ui/graph/graph_pane.h"

#include <limits.h>

#include "base/text.h"
#include "output/graph/graph_order.h"
#include "ui/graph/graph_captions.h"
#include "ui/graph/graph_fit.h"

enum {
    HEADER_SLACK = 4, /* rows that the header may take or give back without a change of level */
    MARGIN_X = 6,
    MARGIN_Y = 1,
    LEAST_ROWS_FOR_STATUS = 8,
};

const struct graph_node *graph_pane_selected(const struct graph_pane *pane)
{
    return pane->graph.nodes.count > 0 ? &pane->graph.nodes.items[pane->selected] : NULL;
}

static struct graph_cut cut_of(const struct graph_pane *pane)
{
    return (struct graph_cut){&pane->whole, pane->centre, !pane->unfolded};
}

/* To that node of the whole, which may be in several pieces. False if it is not shown. */
static bool move_selection(struct graph_pane *pane, uint32_t node)
{
    const struct graph_node *nodes = pane->graph.nodes.items;

    if (pane->selected < pane->graph.nodes.count && nodes[pane->selected].origin == node)
        return true;
    for (pane->selected = 0; pane->selected < pane->graph.nodes.count; pane->selected++)
        if (nodes[pane->selected].origin == node)
            return true;
    pane->selected = 0;
    return false;
}

/* The selection is of the whole, and falls back on the centre if it is not shown. */
static void lay_out(struct graph_pane *pane, enum graph_level level, uint32_t selection)
{
    const struct graph_cut cut = cut_of(pane);

    graph_picture_free(&pane->picture);
    graph_free(&pane->graph);
    graph_cut_take(&cut, &pane->shown, &pane->graph);
    graph_picture_make(&pane->picture, &pane->graph, level, pane->width, pane->height);
    if (!move_selection(pane, selection))
        move_selection(pane, pane->centre);
}

static void fit_around(struct graph_pane *pane, uint32_t centre)
{
    const struct graph_window window = {pane->width, pane->height, pane->user_zooms,
                                        pane->pans || pane->width == 0};
    enum graph_level level = pane->picture.level;

    pane->centre = centre;
    pane->fitted_height = pane->height;
    pane->shown.count = 0;

    const struct graph_cut cut = cut_of(pane);
    if (pane->whole.nodes.count > 0)
        graph_fit(&cut, &window, &pane->shown, &level);
    lay_out(pane, level, centre);
}

static uint32_t selection_in_whole(const struct graph_pane *pane)
{
    return graph_pane_selected(pane) ? graph_pane_selected(pane)->origin : 0;
}

/* A process that was restarted has another pid, so that only decides between namesakes. */
static uint32_t find_same(const struct graph *graph, const struct graph_node *old)
{
    uint32_t found = GRAPH_NONE;

    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.items[i];

        if (node->kind == old->kind && strcmp(node->name, old->name) == 0 &&
            strcmp(node->source, old->source) == 0 &&
            (found == GRAPH_NONE || node->pid == old->pid))
            found = i;
    }
    return found;
}

/* Where the selection is in a new graph: on its node, or failing that on a neighbour. */
static uint32_t carry_selection(const struct graph_pane *pane, const struct graph *graph)
{
    if (!graph_pane_selected(pane) || !pane->user_selects)
        return GRAPH_NONE;

    const struct graph_node *old = &pane->whole.nodes.items[selection_in_whole(pane)];
    uint32_t found = find_same(graph, old);
    if (found == GRAPH_NONE && old->inputs.count > 0)
        found = find_same(graph, &pane->whole.nodes.items[old->inputs.items[0]]);
    if (found == GRAPH_NONE && old->outputs.count > 0)
        found = find_same(graph, &pane->whole.nodes.items[old->outputs.items[0]]);
    return found;
}

/* The subject of the likeliest finding, or anything at fault, or where the flow starts. */
static uint32_t default_selection(const struct graph_pane *pane)
{
    const struct graph *graph = &pane->whole;
    const char *subject =
        pane->frame->findings.count > 0 ? pane->frame->findings.items[0].subject : NULL;
    uint32_t *order = graph_flow_order(graph), best = order[0], best_rank = 0;

    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.items[order[i]];
        const uint32_t rank = node->alarm != GRAPH_AT_FAULT                 ? 0
                              : subject && strcmp(subject, node->name) == 0 ? 2
                                                                            : 1;

        if (rank > best_rank) {
            best = order[i];
            best_rank = rank;
        }
    }
    free(order);
    return best;
}

void graph_pane_show(struct graph_pane *pane, const struct frame *frame)
{
    struct graph graph;

    if (!frame || frame == pane->frame)
        return;
    graph_build(&graph, frame, GRAPH_RELEVANT);
    graph_label_nodes(&graph);

    const uint32_t carried = carry_selection(pane, &graph), before = selection_in_whole(pane);
    const bool reshaped =
        graph.nodes.count != pane->whole.nodes.count ||
        graph.edge_count != pane->whole.edge_count ||
        graph_count(&graph, graph_is_idle) != graph_count(&pane->whole, graph_is_idle);

    graph_free(&pane->whole);
    frame_release(pane->frame);
    pane->frame = frame_hold(frame);
    pane->whole = graph;

    const uint32_t selection = carried != GRAPH_NONE ? carried : default_selection(pane);
    if (reshaped || selection != before)
        fit_around(pane, selection);
    else
        lay_out(pane, pane->picture.level, selection);
    if (pane->scroll == SCROLL_SETTLED && (reshaped || !pane->user_selects))
        pane->scroll = SCROLL_REVEAL;
}

void graph_pane_free(struct graph_pane *pane)
{
    graph_picture_free(&pane->picture);
    graph_free(&pane->graph);
    graph_free(&pane->whole);
    array_free(&pane->shown);
    frame_release(pane->frame);
}

static bool has_hidden_edges(const struct graph_pane *pane, const struct graph_node *node)
{
    const struct graph_cut cut = cut_of(pane);
    const graph_indices *const sides[] = {&node->inputs, &node->outputs};
    bool *shown = graph_part_flags(&pane->graph, &pane->whole),
         has = cut.folds && graph_is_hub(node);

    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (size_t i = 0; i < sides[side]->count; i++)
            has |= !shown[sides[side]->items[i]] && !graph_cut_folds(&cut, sides[side]->items[i]);
    free(shown);
    return has;
}

/* Of the whole. The picture is made anew only if that shows more of the node. */
static void select_node(struct graph_pane *pane, uint32_t node)
{
    if (!move_selection(pane, node) || has_hidden_edges(pane, &pane->whole.nodes.items[node]))
        fit_around(pane, node);
    pane->user_selects = true;
    pane->scroll = SCROLL_REVEAL;
}

void graph_pane_select(struct graph_pane *pane, const char *name, const char *source)
{
    for (uint32_t i = 0; i < pane->whole.nodes.count; i++) {
        const struct graph_node *node = &pane->whole.nodes.items[i];

        if (text_equal(node->name, name) &&
            (node->kind != GRAPH_STAGE || !source || text_equal(node->source, source))) {
            select_node(pane, i);
            return;
        }
    }
}

void graph_pane_step(struct graph_pane *pane, int right, int down)
{
    pane->selected =
        graph_layout_step(&pane->picture.layout, &pane->graph, pane->selected, right, down);
    select_node(pane, selection_in_whole(pane));
}

void graph_pane_zoom(struct graph_pane *pane, int levels)
{
    pane->picture.level =
        (enum graph_level)int_clamp((int)pane->picture.level + levels, 0, LEVEL_COUNT - 1);
    pane->user_zooms = true;
    fit_around(pane, selection_in_whole(pane));
    pane->scroll = SCROLL_CENTRE;
}

void graph_pane_toggle_all(struct graph_pane *pane)
{
    pane->pans = pane->unfolded = !pane->unfolded;
    fit_around(pane, selection_in_whole(pane));
    pane->scroll = SCROLL_CENTRE;
}

static bool select_next(struct graph_pane *pane, int direction,
                        bool (*wanted)(const struct graph_node *node, const char *search))
{
    const size_t count = pane->whole.nodes.count;
    uint32_t *order = graph_flow_order(&pane->whole), found = GRAPH_NONE;
    size_t place = 0;

    while (order[place] != selection_in_whole(pane))
        place++;
    for (size_t step = direction != 0; step <= count && found == GRAPH_NONE; step++) {
        const uint32_t index = order[(direction < 0 ? place + count - step : place + step) % count];

        if (wanted(&pane->whole.nodes.items[index], pane->search))
            found = index;
    }
    free(order);
    if (found != GRAPH_NONE)
        select_node(pane, found);
    return found != GRAPH_NONE;
}

bool graph_pane_find(struct graph_pane *pane, int direction)
{
    return select_next(pane, direction, graph_node_matches);
}

static bool is_at_fault(const struct graph_node *node, const char *search)
{
    (void)search;
    return node->alarm == GRAPH_AT_FAULT;
}

bool graph_pane_find_fault(struct graph_pane *pane)
{
    return select_next(pane, 1, is_at_fault);
}

/* Along one axis: where a window starts that shows the span, and moves as little as it can. */
static int reveal(int window, int size, int start, int length, int margin)
{
    margin = int_clamp((size - length) / 2, 0, margin);
    return int_min(int_max(window, start + length + margin - size), start - margin);
}

static int distance_outside(int window, int size, int start, int length)
{
    return int_max(0, int_max(window - start, start + length - window - size));
}

static void select_within_window(struct graph_pane *pane)
{
    const struct graph_box *boxes = pane->picture.layout.boxes.items;
    const struct graph_box *from = &boxes[pane->selected];
    int64_t least_cost = INT64_MAX;

    for (uint32_t i = 0; i < pane->graph.nodes.count; i++) {
        const struct graph_box *box = &boxes[i];
        const int64_t outside = distance_outside(pane->x, pane->width, box->x, box->extent.width) +
                                distance_outside(pane->y, pane->height, box->y, box->extent.height);
        const int64_t cost = outside * INT_MAX + abs(box->x - from->x) + 2 * abs(box->y - from->y);

        if (cost < least_cost) {
            least_cost = cost;
            pane->selected = i;
        }
    }
}

static void place_window(struct graph_pane *pane)
{
    const struct graph_layout *layout = &pane->picture.layout;
    const struct graph_box *box = &layout->boxes.items[pane->selected];
    const bool centres = pane->scroll == SCROLL_CENTRE;

    if (centres || pane->scroll == SCROLL_REVEAL) {
        pane->x = reveal(pane->x, pane->width, box->x, box->extent.width,
                         centres ? pane->width : MARGIN_X);
        pane->y = reveal(pane->y, pane->height, box->y, box->extent.height,
                         centres ? pane->height : MARGIN_Y);
        pane->x = int_min(pane->x, layout->width - pane->width);
    }
    pane->x = int_clamp(pane->x, 0, pane->picture.width - pane->width);
    pane->y = int_clamp(pane->y, 0, layout->height - pane->height);
    if (pane->scroll == SCROLL_FREE)
        select_within_window(pane);
    pane->scroll = SCROLL_SETTLED;
}

void graph_pane_pan(struct graph_pane *pane, int right, int down)
{
    if (!pane->pans) {
        pane->pans = true;
        fit_around(pane, selection_in_whole(pane));
        pane->scroll = SCROLL_CENTRE;
        place_window(pane);
    }
    pane->x = int_clamp(pane->x + right, 0, pane->picture.width);
    pane->y = int_clamp(pane->y + down, 0, pane->picture.layout.height);
    pane->user_selects = true;
    pane->scroll = SCROLL_FREE;
}

void graph_pane_draw(struct graph_pane *pane, struct area area)
{
    const struct area rule = area_take_top(&area, 1);

    if (!graph_pane_selected(pane)) {
        draw_rule(rule, STYLE_ACCENT, "Pipeline");
        area_take_left(&area, 1);
        draw_wrapped(area, 0, STYLE_DIM,
                     "No stages or queues to draw. They come from processes that are "
                     "joined by pipes (-p), kotekan (--url), "
                     "a Prometheus endpoint (--metrics) or a message bus (--bus).");
        return;
    }
    const struct area status = area_take_bottom(&area, area.height < LEAST_ROWS_FOR_STATUS ? 0 : 3);
    area_take_left(&area, 1);
    if (int_max(area.width, 1) != pane->width || area.height != pane->height) {
        const bool resized =
            area.width != pane->width || abs(area.height - pane->fitted_height) > HEADER_SLACK;

        pane->width = int_max(area.width, 1);
        pane->height = area.height;
        if (resized)
            fit_around(pane, selection_in_whole(pane));
        if (pane->scroll == SCROLL_SETTLED)
            pane->scroll = SCROLL_REVEAL;
    }
    place_window(pane);
    graph_draw_heading(pane, rule);
    graph_picture_draw(&pane->picture, area,
                       &(struct graph_focus){pane->x, pane->y, pane->selected, pane->search});
    graph_draw_status(pane, status);
}
