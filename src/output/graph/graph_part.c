#include "output/graph/graph_part.h"

#include "output/graph/graph_groups.h"

enum {
    HUB_INPUTS = 10
};

bool graph_is_hub(const struct graph_node *node)
{
    return node->kind == GRAPH_PROCESS && node->inputs.count >= HUB_INPUTS;
}

bool graph_is_idle(const struct graph_node *node)
{
    return node->kind == GRAPH_QUEUE && node->service->status == SERVICE_IDLE;
}

size_t graph_count(const struct graph *graph, bool (*is)(const struct graph_node *node))
{
    size_t count = 0;

    for (size_t i = 0; i < graph->nodes.count; i++)
        count += is(&graph->nodes.items[i]);
    return count;
}

bool graph_cut_folds(const struct graph_cut *cut, uint32_t index)
{
    return cut->folds && index != cut->centre && graph_is_idle(&cut->whole->nodes.items[index]);
}

static bool folds_edge(const struct graph_cut *cut, uint32_t from, uint32_t to)
{
    return cut->folds && from != cut->centre && to != cut->centre &&
           graph_is_hub(&cut->whole->nodes.items[to]);
}

struct search {
    const struct graph_cut *cut;
    const bool *taken;
    struct map seen; /* of the whole's nodes, by index */
    graph_indices *nodes;
    size_t end; /* the count that they may not pass */
};

static void visit(struct search *search, uint32_t index)
{
    struct graph_node *node = &search->cut->whole->nodes.items[index];

    if (search->nodes->count == search->end ||
        map_get(&search->seen, &node->origin, sizeof node->origin))
        return;
    map_put(&search->seen, &node->origin, sizeof node->origin, node);
    *array_push(search->nodes) = index;
}

static void follow(struct search *search, uint32_t from, uint32_t to, uint32_t next)
{
    if (!search->taken[next] && !graph_cut_folds(search->cut, next) &&
        !folds_edge(search->cut, from, to))
        visit(search, next);
}

void graph_cut_spread(const struct graph_cut *cut, uint32_t start, const bool *taken, size_t most,
                      graph_indices *nodes)
{
    struct search search = {cut, taken, .nodes = nodes, nodes->count + most};
    size_t done = nodes->count;

    for (visit(&search, start); done < nodes->count; done++) {
        const uint32_t index = nodes->items[done];
        const struct graph_node *node = &cut->whole->nodes.items[index];

        for (size_t i = 0; i < node->inputs.count; i++)
            follow(&search, node->inputs.items[i], index, node->inputs.items[i]);
        for (size_t i = 0; i < node->outputs.count; i++)
            follow(&search, index, node->outputs.items[i], node->outputs.items[i]);
    }
    map_free(&search.seen, NULL);
}

/* `places` has, for each node of the whole, its index in the part plus one; or 0. */
static void copy_edges(const struct graph_cut *cut, const uint32_t *places, struct graph *part,
                       struct graph_node *node)
{
    const struct graph_node *original = &cut->whole->nodes.items[node->origin];

    node->inputs = node->outputs = (graph_indices){0};
    for (size_t i = 0; i < original->inputs.count; i++) {
        const uint32_t from = original->inputs.items[i];

        if (places[from] && !folds_edge(cut, from, node->origin))
            *arena_push(&part->arena, &node->inputs) = places[from] - 1;
        else
            node->has_more_inputs |= !graph_cut_folds(cut, from);
    }
    for (size_t i = 0; i < original->outputs.count; i++) {
        const uint32_t to = original->outputs.items[i];

        if (folds_edge(cut, node->origin, to) || graph_cut_folds(cut, to))
            continue;
        if (places[to])
            *arena_push(&part->arena, &node->outputs) = places[to] - 1;
        else
            node->has_more_outputs = true;
    }
    part->edge_count += node->outputs.count;
}

/* A name stays what it is in the whole, where more can be taken for it. */
static void keep_names(const struct graph *whole, struct graph *part)
{
    part->several_sources = whole->several_sources;
    for (size_t i = 0; i < part->nodes.count; i++) {
        struct graph_node *node = &part->nodes.items[i];
        const struct graph_node *original = &whole->nodes.items[node->origin];

        node->local_name = original->local_name;
        node->short_name = original->short_name;
        part->groups.items[node->group].prefix = whole->groups.items[original->group].prefix;
    }
}

static int by_origin(const void *left, const void *right)
{
    const struct graph_node *a = left, *b = right;

    return (a->origin > b->origin) - (a->origin < b->origin);
}

/* Joins the part's nodes from `first` on, which keep the order that they have in the whole. */
static void finish_piece(const struct graph_cut *cut, uint32_t *places, struct graph *part,
                         size_t first)
{
    struct graph_node *nodes = part->nodes.items;
    const size_t end = part->nodes.count;

    if (end > first)
        qsort(nodes + first, end - first, sizeof *nodes, by_origin);
    for (size_t i = first; i < end; i++)
        places[nodes[i].origin] = (uint32_t)i + 1;
    for (size_t i = first; i < end; i++)
        copy_edges(cut, places, part, &nodes[i]);
    for (size_t i = first; i < end; i++)
        places[nodes[i].origin] = 0;
}

void graph_cut_take(const struct graph_cut *cut, const graph_indices *nodes, struct graph *part)
{
    uint32_t *places = xcalloc(cut->whole->nodes.count, sizeof *places);

    *part = (struct graph){.truncated = cut->whole->truncated};
    for (size_t i = 0, first = 0; i <= nodes->count; i++) {
        if (i < nodes->count && nodes->items[i] != GRAPH_NONE) {
            *array_push(&part->nodes) = cut->whole->nodes.items[nodes->items[i]];
            continue;
        }
        finish_piece(cut, places, part, first);
        first = part->nodes.count;
    }
    graph_form_groups(part);
    keep_names(cut->whole, part);
    free(places);
}

bool *graph_part_flags(const struct graph *part, const struct graph *whole)
{
    bool *flags = xcalloc(whole->nodes.count, sizeof *flags);

    for (size_t i = 0; i < part->nodes.count; i++)
        flags[part->nodes.items[i].origin] = true;
    return flags;
}
