#include "output/graph/graph_layers.h"

enum {
    LONGEST_EDGE = 11, /* in layers; an edge always spans an odd number */
    PASSAGE_LIMIT = 12,
    UNTANGLING_ROUNDS = 2,
};

struct sorter {
    const struct graph *graph;
    struct layers *layers;
    struct vertex **by_node;
    ARRAY(struct vertex *) finished; /* downstream first */
    size_t discovered;
    uint32_t longest_edge; /* that is drawn as a wire */
};

static const struct graph_node *node_of(const struct sorter *sorter, const struct vertex *vertex)
{
    return &sorter->graph->nodes.items[vertex->node];
}

static struct vertex *new_vertex(struct sorter *sorter, enum vertex_kind kind, uint32_t node)
{
    struct vertex *vertex = arena_alloc(&sorter->layers->arena, sizeof *vertex);

    *vertex = (struct vertex){.kind = kind, .node = node, .rank = (double)sorter->discovered++};
    return vertex;
}

/* Depth first, without recursion: a chain may be as long as the graph. */
static void explore(struct sorter *sorter, uint32_t root)
{
    struct visit {
        uint32_t node, next_output;
    };
    ARRAY(struct visit) path = {0};

    if (sorter->by_node[root])
        return;
    sorter->by_node[root] = new_vertex(sorter, VERTEX_NODE, root);
    *array_push(&path) = (struct visit){root, 0};
    while (path.count > 0) {
        struct visit *visit = &path.items[path.count - 1];
        const graph_indices *outputs = &sorter->graph->nodes.items[visit->node].outputs;

        if (visit->next_output == outputs->count) {
            *array_push(&sorter->finished) = sorter->by_node[visit->node];
            path.count--;
            continue;
        }
        const uint32_t next = outputs->items[visit->next_output++];
        if (!sorter->by_node[next]) {
            sorter->by_node[next] = new_vertex(sorter, VERTEX_NODE, next);
            *array_push(&path) = (struct visit){next, 0};
        }
    }
    array_free(&path);
}

/* From the nodes that nothing feeds; a cycle that nothing feeds is entered at a worker. */
static void explore_group(struct sorter *sorter, const struct graph_group *group)
{
    const struct graph_node *nodes = sorter->graph->nodes.items;
    const graph_indices *members = &group->nodes;

    for (size_t i = 0; i < members->count; i++)
        sorter->by_node[members->items[i]] = NULL;
    for (size_t i = 0; i < members->count; i++)
        if (nodes[members->items[i]].inputs.count == 0)
            explore(sorter, members->items[i]);
    for (size_t i = 0; i < members->count; i++)
        if (graph_is_worker(&nodes[members->items[i]]))
            explore(sorter, members->items[i]);
}

/* Upstream first, each goes just after the last that feeds it. Layers here count from 1. */
static void push_downstream(struct sorter *sorter)
{
    for (size_t i = sorter->finished.count; i-- > 0;) {
        struct vertex *vertex = sorter->finished.items[i];
        const struct graph_node *node = node_of(sorter, vertex);

        vertex->layer = graph_is_worker(node) ? 1 : 2;
        for (size_t j = 0; j < node->inputs.count; j++) {
            const uint32_t before = sorter->by_node[node->inputs.items[j]]->layer;

            if (before >= vertex->layer)
                vertex->layer = before + 1;
        }
    }
}

/* A side input then moves up to what it feeds, unless that would stretch more edges. */
static void pull_side_inputs(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->finished.count; i++) {
        struct vertex *vertex = sorter->finished.items[i];
        const struct graph_node *node = node_of(sorter, vertex);
        uint32_t nearest = UINT32_MAX;

        for (size_t j = 0; j < node->outputs.count; j++) {
            const uint32_t layer = sorter->by_node[node->outputs.items[j]]->layer;

            nearest = layer < nearest ? layer : nearest;
        }
        const bool fed_by_one_source =
            node->inputs.count == 1 &&
            sorter->graph->nodes.items[node->inputs.items[0]].inputs.count == 0;
        if ((node->inputs.count == 0 || fed_by_one_source) && nearest != UINT32_MAX &&
            nearest > vertex->layer)
            vertex->layer = nearest - 1;
    }
}

static void file_vertex(struct layers *layers, struct vertex *vertex, uint32_t layer)
{
    while (layers->all.count <= layer)
        *arena_push(&layers->arena, &layers->all) = (vertex_list){0};
    vertex->layer = layer;
    *arena_push(&layers->arena, &layers->all.items[layer]) = vertex;
}

static void link_vertices(struct layers *layers, struct vertex *from, struct vertex *to)
{
    *arena_push(&layers->arena, &from->outputs) = to;
    *arena_push(&layers->arena, &to->inputs) = from;
}

static struct vertex *append(struct sorter *sorter, struct vertex *from, enum vertex_kind kind,
                             uint32_t node)
{
    struct vertex *vertex = new_vertex(sorter, kind, node);

    file_vertex(sorter->layers, vertex, from->layer + 1);
    link_vertices(sorter->layers, from, vertex);
    return vertex;
}

static size_t count_passages(const struct sorter *sorter, uint32_t longest_edge)
{
    size_t count = 0;

    for (size_t i = 0; i < sorter->finished.count; i++) {
        const struct vertex *from = sorter->finished.items[i];
        const graph_indices *outputs = &node_of(sorter, from)->outputs;
        uint32_t reach = from->layer + 1;

        for (size_t j = 0; j < outputs->count; j++) {
            const uint32_t layer = sorter->by_node[outputs->items[j]]->layer;

            if (layer > reach && layer - from->layer <= longest_edge)
                reach = layer;
        }
        count += reach - from->layer - 1;
    }
    return count;
}

/* A few long wires are easy to follow. Where there are many, references read better. */
static void choose_longest_edge(struct sorter *sorter)
{
    sorter->longest_edge = LONGEST_EDGE;
    while (count_passages(sorter, sorter->longest_edge) > PASSAGE_LIMIT)
        sorter->longest_edge -= 2;
}

/* The long edges out of one node share their passages. */
static void link_outputs(struct sorter *sorter, struct vertex *from)
{
    const graph_indices *outputs = &node_of(sorter, from)->outputs;
    struct vertex *along[LONGEST_EDGE] = {from};

    for (size_t i = 0; i < outputs->count; i++) {
        struct vertex *to = sorter->by_node[outputs->items[i]];

        if (to->layer <= from->layer || to->layer - from->layer > sorter->longest_edge) {
            append(sorter, from, to->layer <= from->layer ? VERTEX_BACKWARD : VERTEX_FORWARD,
                   to->node);
            continue;
        }
        const uint32_t passages = to->layer - from->layer - 1;
        for (uint32_t step = 1; step <= passages; step++)
            if (!along[step])
                along[step] = append(sorter, along[step - 1], VERTEX_PASSAGE, from->node);
        link_vertices(sorter->layers, along[passages], to);
    }
}

struct weighed {
    double weight;
    struct vertex *vertex;
};

static int compare_weights(const void *left, const void *right)
{
    const struct weighed *a = left, *b = right;

    if (a->weight != b->weight)
        return a->weight < b->weight ? -1 : 1;
    return (a->vertex->rank > b->vertex->rank) - (a->vertex->rank < b->vertex->rank);
}

static int compare_ranks(const void *left, const void *right)
{
    const struct vertex *a = *(struct vertex *const *)left, *b = *(struct vertex *const *)right;

    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Orders a layer by where its neighbours lie. One without any stays under the one above it. */
static void order_layer(const vertex_list *layer, bool by_inputs)
{
    struct weighed *order = xcalloc(layer->count, sizeof *order);
    double weight = -1;

    for (size_t i = 0; i < layer->count; i++) {
        struct vertex *vertex = layer->items[i];
        const vertex_list *neighbours = by_inputs ? &vertex->inputs : &vertex->outputs;
        double sum = 0;

        for (size_t j = 0; j < neighbours->count; j++)
            sum += neighbours->items[j]->rank;
        if (neighbours->count > 0)
            weight = sum / (double)neighbours->count;
        order[i] = (struct weighed){weight, vertex};
    }
    qsort(order, layer->count, sizeof *order, compare_weights);
    for (size_t i = 0; i < layer->count; i++) {
        layer->items[i] = order[i].vertex;
        layer->items[i]->rank = (double)i;
    }
    free(order);
}

static void untangle(const struct layers *layers)
{
    const vertex_list *all = layers->all.items;

    for (size_t i = 0; i < layers->all.count; i++) {
        if (all[i].count > 1)
            qsort(all[i].items, all[i].count, sizeof *all[i].items, compare_ranks);
        order_layer(&all[i], true);
    }
    for (int round = 0; round < UNTANGLING_ROUNDS; round++) {
        for (size_t i = layers->all.count; i-- > 0;)
            order_layer(&all[i], false);
        for (size_t i = 0; i < layers->all.count; i++)
            order_layer(&all[i], true);
    }
}

void layers_build(struct layers *layers, const struct graph *graph, const struct graph_group *group,
                  struct vertex **by_node)
{
    struct sorter sorter = {.graph = graph, .layers = layers, .by_node = by_node};

    *layers = (struct layers){0};
    explore_group(&sorter, group);
    push_downstream(&sorter);
    pull_side_inputs(&sorter);
    for (size_t i = 0; i < sorter.finished.count; i++)
        file_vertex(layers, sorter.finished.items[i], sorter.finished.items[i]->layer - 1);
    choose_longest_edge(&sorter);
    for (size_t i = 0; i < sorter.finished.count; i++)
        link_outputs(&sorter, sorter.finished.items[i]);
    untangle(layers);
    array_free(&sorter.finished);
}

void layers_free(struct layers *layers)
{
    arena_free(&layers->arena);
}
