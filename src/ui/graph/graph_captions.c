#include "ui/graph/graph_captions.h"

#include "base/text.h"
#include "output/graph/graph_part.h"
#include "ui/dashboard/cells.h"

static const char *const level_names[LEVEL_COUNT] = {"names", "load", "trackers"};

static int draw_counts(const struct graph_pane *pane, struct area rule, int x)
{
    static const char *const nouns[][2] = {[GRAPH_STAGE] = {"stage", "stages"},
                                           [GRAPH_BUFFER] = {"buffer", "buffers"},
                                           [GRAPH_PROCESS] = {"process", "processes"},
                                           [GRAPH_QUEUE] = {"queue", "queues"}};
    size_t counts[COUNT_OF(nouns)] = {0}, shown[COUNT_OF(nouns)] = {0}, matches = 0;
    bool *is_shown = graph_part_flags(&pane->graph, &pane->whole);

    for (size_t i = 0; i < pane->whole.nodes.count; i++) {
        counts[pane->whole.nodes.items[i].kind]++;
        shown[pane->whole.nodes.items[i].kind] += is_shown[i];
        matches += pane->search[0] && graph_node_matches(&pane->whole.nodes.items[i], pane->search);
    }
    free(is_shown);
    if (pane->search[0])
        return draw_format(rule, x, 0, matches ? STYLE_ACCENT : STYLE_BAD, " /%s: %zu found ",
                           pane->search, matches);
    if (pane->graph.truncated)
        x = draw_text(rule, x, 0, STYLE_WARNING, " too large, so cut short at");
    for (size_t kind = 0; kind < COUNT_OF(nouns); kind++) {
        if (shown[kind] < counts[kind])
            x = draw_format(rule, x, 0, STYLE_DIM, " %zu of", shown[kind]);
        if (counts[kind] > 0)
            x = draw_format(rule, x, 0, STYLE_DIM, " %zu %s ", counts[kind],
                            nouns[kind][counts[kind] > 1]);
    }
    return x;
}

void graph_draw_heading(const struct graph_pane *pane, struct area rule)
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
                      pane->whole.nodes.items[neighbours->items[i]].local_name);
    }
    return neighbours->count > 0 ? x + 2 : x;
}

static void draw_folds(const struct graph_pane *pane, struct area rule)
{
    const size_t idle = graph_count(&pane->whole, graph_is_idle);
    struct strbuf text = {0};

    if (idle > 0)
        strbuf_format(&text, "%zu idle queue%s", idle, plural(idle));
    for (size_t i = 0, hubs = 0; i < pane->whole.nodes.count; i++) {
        const struct graph_node *node = &pane->whole.nodes.items[i];

        if (graph_is_hub(node))
            strbuf_format(&text, "%s%s%s (%zu)", text.length ? ", " : "",
                          hubs++ ? "" : "the inputs of ", node->name, node->inputs.count);
    }
    if (text.length > 0)
        draw_format(rule, 1, 0, STYLE_DIM, " folded: %s ", text.data);
    strbuf_free(&text);
}

void graph_draw_status(const struct graph_pane *pane, struct area area)
{
    const uint32_t selected = pane->graph.nodes.items[pane->selected].origin;
    const struct graph_node *node = &pane->whole.nodes.items[selected];
    const struct area rule = area_take_top(&area, 1);

    draw_fill(rule, STYLE_DIM, U'─');
    if (fills_are_a_snapshot(pane->frame))
        draw_text(rule, 1, 0, STYLE_WARNING, " buffer " SNAPSHOT_NOTE " ");
    else if (!pane->unfolded)
        draw_folds(pane, rule);
    area_take_left(&area, 1);
    graph_node_describe(area_take_top(&area, 1), node);
    const int x = draw_neighbours(pane, area, 0, "from ", &node->inputs);
    draw_neighbours(pane, area, x, "to ", &node->outputs);
}
