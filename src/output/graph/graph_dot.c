#include "output/graph/graph_dot.h"

#include "base/number.h"
#include "base/text.h"
#include "output/graph/graph.h"

enum {
    TEXT_LIMIT = 256, /* bytes of one name; Graphviz refuses very long strings */
    TRACKERS_SHOWN = 2,
    NUMBER_CELLS = 8,
};

/* Inside a quoted label, where a backslash starts an escape and an ampersand an entity. */
static void add_label_text(struct strbuf *out, const char *text)
{
    struct strbuf safe = {0};
    char cut[TEXT_LIMIT];

    text_copy(cut, sizeof cut, text);
    text_add_safe(&safe, cut);
    for (const char *at = strbuf_text(&safe); *at; at++) {
        if (*at == '"' || *at == '\\')
            strbuf_add_char(out, '\\');
        strbuf_add_char(out, *at);
        if (*at == '&')
            strbuf_add_text(out, "amp;");
    }
    strbuf_free(&safe);
}

static void add_figure(struct strbuf *out, const char *name, double value, const char *unit)
{
    char number[NUMBER_TEXT_SIZE];

    strbuf_add_text(out, "\\n");
    add_label_text(out, name);
    strbuf_format(out, " %s", number_any(number, value, NUMBER_CELLS));
    if (isfinite(value) && unit && unit[0]) {
        strbuf_add_char(out, ' ');
        add_label_text(out, unit);
    }
}

static void add_figures(struct strbuf *out, const struct graph_node *node)
{
    char full[NUMBER_TEXT_SIZE], frames[NUMBER_TEXT_SIZE];

    if (graph_is_worker(node))
        add_figure(out, "cpu", graph_cpu_percent(node), "%");
    if (node->kind == GRAPH_QUEUE)
        add_figure(out, "rate", node->service->rate_hz, "Hz");
    if (node->kind == GRAPH_BUFFER && isnan(node->buffer->frames))
        add_figure(out, "flow", node->buffer->bytes_per_second, "B/s");
    else if (node->kind == GRAPH_BUFFER)
        strbuf_format(out, "\\n%s/%s",
                      number_fixed(full, node->buffer->full_frames, 0, NUMBER_CELLS),
                      number_fixed(frames, node->buffer->frames, 0, NUMBER_CELLS));
    if (node->kind != GRAPH_STAGE || !node->stage)
        return;
    for (size_t i = 0; i < node->stage->trackers.count && i < TRACKERS_SHOWN; i++) {
        const struct tracker_row *tracker = &node->stage->trackers.items[i];

        add_figure(out, tracker->name, tracker->current, tracker->unit);
    }
}

static void write_node(struct strbuf *out, const struct graph_node *node, uint32_t index)
{
    static const char *const looks[] = {
        [GRAPH_WELL] = "",
        [GRAPH_AFFECTED] = ", color=orange",
        [GRAPH_AT_FAULT] = ", color=red, penwidth=3",
    };

    strbuf_format(out, "    n%u [shape=%s%s, label=\"", index,
                  graph_is_worker(node) ? "box" : "ellipse", looks[node->alarm]);
    add_label_text(out, node->name);
    add_figures(out, node);
    if (node->state) {
        strbuf_add_text(out, "\\n");
        add_label_text(out, node->state);
    }
    strbuf_add_text(out, "\"];\n");
}

static void write_group(struct strbuf *out, const struct graph *graph, size_t number)
{
    const struct graph_group *group = &graph->groups.items[number];

    strbuf_format(out, "  subgraph cluster_%zu {\n    label=\"", number);
    add_label_text(out, group->source);
    strbuf_add_text(out, "\";\n");
    for (size_t i = 0; i < group->nodes.count; i++)
        write_node(out, &graph->nodes.items[group->nodes.items[i]], group->nodes.items[i]);
    for (size_t i = 0; i < group->nodes.count; i++) {
        const uint32_t from = group->nodes.items[i];
        const graph_indices *outputs = &graph->nodes.items[from].outputs;

        for (size_t j = 0; j < outputs->count; j++)
            strbuf_format(out, "    n%u -> n%u;\n", from, outputs->items[j]);
    }
    strbuf_add_text(out, "  }\n");
}

void graph_write_dot(const struct frame *frame, struct strbuf *out)
{
    struct graph graph;

    graph_build(&graph, frame, GRAPH_EVERYTHING);
    strbuf_add_text(out, "digraph pipetop {\n  rankdir=LR;\n");
    for (size_t i = 0; i < graph.groups.count; i++)
        write_group(out, &graph, i);
    if (graph.truncated)
        strbuf_format(out, "  label=\"cut short at %d nodes or %d edges\";\n", GRAPH_NODE_LIMIT,
                      GRAPH_EDGE_LIMIT);
    strbuf_add_text(out, "}\n");
    graph_free(&graph);
}
