#include "output/graph/graph_order.h"

#define PLACED SIZE_MAX

struct walk {
    const struct graph *graph;
    size_t *waiting; /* for each node, its inputs that are not placed yet */
    graph_indices ready;
    uint32_t *order;
    size_t count;
};

static void follow(struct walk *walk, uint32_t start)
{
    *array_push(&walk->ready) = start;
    while (walk->ready.count > 0) {
        const uint32_t index = walk->ready.items[--walk->ready.count];
        const graph_indices *outputs = &walk->graph->nodes.items[index].outputs;

        walk->waiting[index] = PLACED;
        walk->order[walk->count++] = index;
        for (size_t i = outputs->count; i-- > 0;)
            if (walk->waiting[outputs->items[i]] != PLACED &&
                --walk->waiting[outputs->items[i]] == 0)
                *array_push(&walk->ready) = outputs->items[i];
    }
}

static void place_group(struct walk *walk, const graph_indices *nodes)
{
    for (size_t i = 0; i < nodes->count; i++)
        if (walk->waiting[nodes->items[i]] == 0)
            follow(walk, nodes->items[i]);
    for (size_t i = 0; i < nodes->count; i++)
        if (walk->waiting[nodes->items[i]] != PLACED)
            follow(walk, nodes->items[i]);
}

static int by_size(const void *left, const void *right)
{
    const struct graph_group *a = *(const struct graph_group *const *)left;
    const struct graph_group *b = *(const struct graph_group *const *)right;

    if (a->loose != b->loose)
        return a->loose - b->loose;
    if (a->nodes.count != b->nodes.count)
        return a->nodes.count > b->nodes.count ? -1 : 1;
    return (a > b) - (a < b);
}

uint32_t *graph_flow_order(const struct graph *graph)
{
    const size_t count = graph->nodes.count;
    const struct graph_group **groups = xcalloc(graph->groups.count, sizeof(void *));
    struct walk walk = {graph, xcalloc(count, sizeof *walk.waiting),
                        .order = xcalloc(count, sizeof *walk.order)};

    for (size_t i = 0; i < count; i++)
        walk.waiting[i] = graph->nodes.items[i].inputs.count;
    for (size_t i = 0; i < graph->groups.count; i++)
        groups[i] = &graph->groups.items[i];
    qsort(groups, graph->groups.count, sizeof(void *), by_size);
    for (size_t i = 0; i < graph->groups.count; i++)
        place_group(&walk, &groups[i]->nodes);
    free(groups);
    free(walk.waiting);
    array_free(&walk.ready);
    return walk.order;
}
