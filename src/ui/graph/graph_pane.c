#include "ui/graph/graph_pane.h"

#include <limits.h>

#include "ui/dashboard/cells.h"

enum {
    SMALL_GRAPH = 24, /* nodes: few enough to be worth panning for their figures */
    HEADER_SLACK = 4, /* rows that the header may take or give back without a change of level */
    MARGIN_X = 6,
    MARGIN_Y = 1,
    LEAST_ROWS_FOR_STATUS = 8,
};

static const char *const level_names[LEVEL_COUNT] = {"names", "load", "trackers"};

const struct graph_node *graph_pane_selected(const struct graph_pane *pane)
{
    return pane->graph.nodes.count > 0 ? &pane->graph.nodes.items[pane->selected] : NULL;
}

static void lay_out(struct graph_pane *pane, enum graph_level level)
{
    graph_picture_free(&pane->picture);
    graph_picture_make(&pane->picture, &pane->graph, level, pane->width);
}

static void fit_level(struct graph_pane *pane)
{
    const enum graph_level least = pane->graph.nodes.count > SMALL_GRAPH ? LEVEL_NAMES : LEVEL_LOAD;
    const struct graph_layout *layout = &pane->picture.layout;

    pane->fitted_height = pane->height;
    if (pane->user_zooms) {
        lay_out(pane, pane->picture.level);
        return;
    }
    const bool hopeless = pane->graph.nodes.count > (size_t)pane->width * (size_t)pane->height;
    for (enum graph_level level = hopeless ? least : LEVEL_TRACKERS;; level--) {
        lay_out(pane, level);
        if (level == least || (layout->width <= pane->width && layout->height <= pane->height))
            return;
    }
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
    const struct graph_node *old = graph_pane_selected(pane);

    if (!old || !pane->user_selects)
        return GRAPH_NONE;
    uint32_t found = find_same(graph, old);
    if (found == GRAPH_NONE && old->inputs.count > 0)
        found = find_same(graph, &pane->graph.nodes.items[old->inputs.items[0]]);
    if (found == GRAPH_NONE && old->outputs.count > 0)
        found = find_same(graph, &pane->graph.nodes.items[old->outputs.items[0]]);
    return found;
}

/* The subject of the likeliest finding, or anything at fault, or where the flow starts. */
static uint32_t default_selection(const struct graph_pane *pane)
{
    const struct graph *graph = &pane->graph;
    const char *subject =
        pane->frame->findings.count > 0 ? pane->frame->findings.items[0].subject : NULL;
    uint32_t best = 0, best_rank = 0;

    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.items[i];
        uint32_t rank = node->group == 0 && pane->picture.layout.boxes.items[i].x == 0;

        if (node->alarm == GRAPH_AT_FAULT)
            rank = subject && strcmp(subject, node->name) == 0 ? 3 : 2;
        if (rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

void graph_pane_show(struct graph_pane *pane, const struct frame *frame)
{
    struct graph graph;

    if (!frame || frame == pane->frame)
        return;
    graph_build(&graph, frame);
    const uint32_t carried = carry_selection(pane, &graph);
    const bool reshaped =
        graph.nodes.count != pane->graph.nodes.count || graph.edge_count != pane->graph.edge_count;

    graph_free(&pane->graph);
    frame_release(pane->frame);
    pane->frame = frame_hold(frame);
    pane->graph = graph;
    if (reshaped)
        fit_level(pane);
    else
        lay_out(pane, pane->picture.level);
    pane->selected = carried != GRAPH_NONE ? carried : default_selection(pane);
    if (pane->scroll == SCROLL_SETTLED && (reshaped || !pane->user_selects))
        pane->scroll = SCROLL_REVEAL;
}

void graph_pane_free(struct graph_pane *pane)
{
    graph_picture_free(&pane->picture);
    graph_free(&pane->graph);
    frame_release(pane->frame);
}

static void select_node(struct graph_pane *pane, uint32_t node)
{
    pane->selected = node;
    pane->user_selects = true;
    pane->scroll = SCROLL_REVEAL;
}

void graph_pane_step(struct graph_pane *pane, int right, int down)
{
    select_node(
        pane, graph_layout_step(&pane->picture.layout, &pane->graph, pane->selected, right, down));
}

void graph_pane_pan(struct graph_pane *pane, int right, int down)
{
    pane->x += right;
    pane->y += down;
    pane->user_selects = true;
    pane->scroll = SCROLL_FREE;
}

void graph_pane_zoom(struct graph_pane *pane, int levels)
{
    lay_out(pane,
            (enum graph_level)int_clamp((int)pane->picture.level + levels, 0, LEVEL_COUNT - 1));
    pane->user_zooms = true;
    pane->scroll = SCROLL_CENTRE;
}

/* Group by group, and in each from left to right and then downwards. */
static int compare_places(const struct graph_pane *pane, uint32_t left, uint32_t right)
{
    const struct graph_box *boxes = pane->picture.layout.boxes.items;
    const struct graph_node *nodes = pane->graph.nodes.items;

    if (nodes[left].group != nodes[right].group)
        return nodes[left].group < nodes[right].group ? -1 : 1;
    return boxes[left].x != boxes[right].x ? boxes[left].x - boxes[right].x
                                           : boxes[left].y - boxes[right].y;
}

static bool select_next(struct graph_pane *pane, int direction,
                        bool (*wanted)(const struct graph_node *node, const char *search))
{
    const int sign = direction < 0 ? -1 : 1;
    uint32_t next = GRAPH_NONE, first = GRAPH_NONE;

    for (uint32_t i = 0; i < pane->graph.nodes.count; i++) {
        if (!wanted(&pane->graph.nodes.items[i], pane->search))
            continue;
        if (first == GRAPH_NONE || sign * compare_places(pane, i, first) < 0)
            first = i;
        if (sign * compare_places(pane, i, pane->selected) >= abs(direction) &&
            (next == GRAPH_NONE || sign * compare_places(pane, i, next) < 0))
            next = i;
    }
    if (first != GRAPH_NONE)
        select_node(pane, next != GRAPH_NONE ? next : first);
    return first != GRAPH_NONE;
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

static int draw_counts(const struct graph_pane *pane, struct area rule, int x)
{
    static const char *const nouns[][2] = {[GRAPH_STAGE] = {"stage", "stages"},
                                           [GRAPH_BUFFER] = {"buffer", "buffers"},
                                           [GRAPH_PROCESS] = {"process", "processes"},
                                           [GRAPH_QUEUE] = {"queue", "queues"}};
    size_t counts[COUNT_OF(nouns)] = {0}, matches = 0;

    for (size_t i = 0; i < pane->graph.nodes.count; i++) {
        counts[pane->graph.nodes.items[i].kind]++;
        matches += pane->search[0] && graph_node_matches(&pane->graph.nodes.items[i], pane->search);
    }
    if (pane->search[0])
        return draw_format(rule, x, 0, matches ? STYLE_ACCENT : STYLE_BAD, " /%s: %zu found ",
                           pane->search, matches);
    if (pane->graph.truncated)
        x = draw_text(rule, x, 0, STYLE_WARNING, " too large, so cut short at");
    for (size_t kind = 0; kind < COUNT_OF(nouns); kind++)
        if (counts[kind] > 0)
            x = draw_format(rule, x, 0, STYLE_DIM, " %zu %s ", counts[kind],
                            nouns[kind][counts[kind] > 1]);
    return x;
}

static void draw_heading(const struct graph_pane *pane, struct area rule)
{
    const bool more[] = {pane->x > 0, pane->y > 0,
                         pane->y + pane->height < pane->picture.layout.height,
                         pane->x + pane->width < pane->picture.width};
    static const char *const arrows[] = {"←", "↑", "↓", "→"};
    struct strbuf text = {0};
    const int x = draw_rule(rule, STYLE_ACCENT, "Pipeline");

    for (size_t i = 0; i < COUNT_OF(arrows); i++)
        if (more[i])
            strbuf_format(&text, "%s%s", text.length ? "" : " more ", arrows[i]);
    strbuf_format(&text, "%s %s %d/%d ", text.length ? " " : "", level_names[pane->picture.level],
                  pane->picture.level + 1, LEVEL_COUNT);
    area_take_right(&rule, 1);
    if (x + cells_of(text.data) < rule.width)
        rule.width = draw_text_right(rule, 0, STYLE_DIM, text.data);
    draw_counts(pane, rule, x + 1);
    strbuf_free(&text);
}

static int draw_neighbours(const struct graph_pane *pane, struct area line, int x, const char *word,
                           const graph_indices *neighbours)
{
    for (size_t i = 0; i < neighbours->count && x < line.width; i++) {
        x = draw_text(line, x, 0, STYLE_DIM, i == 0 ? word : ", ");
        x = draw_text(line, x, 0, STYLE_PLAIN,
                      pane->graph.nodes.items[neighbours->items[i]].local_name);
    }
    return neighbours->count > 0 ? x + 2 : x;
}

static void draw_status(const struct graph_pane *pane, struct area area)
{
    const struct graph_node *node = graph_pane_selected(pane);
    const struct area rule = area_take_top(&area, 1);

    draw_fill(rule, STYLE_DIM, U'─');
    if (fills_are_a_snapshot(pane->frame))
        draw_text(rule, 1, 0, STYLE_WARNING, " buffer " SNAPSHOT_NOTE " ");
    area_take_left(&area, 1);
    graph_node_describe(area_take_top(&area, 1), node);
    const int x = draw_neighbours(pane, area, 0, "from ", &node->inputs);
    draw_neighbours(pane, area, x, "to ", &node->outputs);
}

void graph_pane_draw(struct graph_pane *pane, struct area area)
{
    const struct area rule = area_take_top(&area, 1);

    if (!graph_pane_selected(pane)) {
        draw_rule(rule, STYLE_ACCENT, "Pipeline");
        area_take_left(&area, 1);
        draw_wrapped(area, 0, STYLE_DIM,
                     pane->frame ? "No stages or queues to draw. They come from kotekan (--url), "
                                   "a Prometheus endpoint (--metrics) or a message bus (--bus)."
                                 : "Waiting for the first frame.");
        return;
    }
    const struct area status = area_take_bottom(&area, area.height < LEAST_ROWS_FOR_STATUS ? 0 : 3);
    area_take_left(&area, 1);
    if (area.width != pane->width || area.height != pane->height) {
        const bool resized =
            area.width != pane->width || abs(area.height - pane->fitted_height) > HEADER_SLACK;

        pane->width = area.width;
        pane->height = area.height;
        if (resized)
            fit_level(pane);
        if (pane->scroll == SCROLL_SETTLED)
            pane->scroll = SCROLL_REVEAL;
    }
    place_window(pane);
    draw_heading(pane, rule);
    graph_picture_draw(&pane->picture, area,
                       &(struct graph_focus){pane->x, pane->y, pane->selected, pane->search});
    draw_status(pane, status);
}
