#include "output/graph/graph_groups.h"

static void join(struct graph *graph, uint32_t group, uint32_t index)
{
    if (graph->nodes.items[index].group != GRAPH_NONE)
        return;
    graph->nodes.items[index].group = group;
    *arena_push(&graph->arena, &graph->groups.items[group].nodes) = index;
}

static uint32_t add_group(struct graph *graph, const char *source, bool loose)
{
    if (graph->groups.count > 0 && strcmp(graph->groups.items[0].source, source) != 0)
        graph->several_sources = true;
    *array_push(&graph->groups) = (struct graph_group){.source = source, .loose = loose};
    return (uint32_t)graph->groups.count - 1;
}

static void gather_connected(struct graph *graph, uint32_t first)
{
    const uint32_t group = add_group(graph, graph->nodes.items[first].source, false);
    const graph_indices *members = &graph->groups.items[group].nodes;

    join(graph, group, first);
    for (size_t done = 0; done < members->count; done++) {
        const struct graph_node *node = &graph->nodes.items[members->items[done]];

        for (size_t i = 0; i < node->outputs.count; i++)
            join(graph, group, node->outputs.items[i]);
        for (size_t i = 0; i < node->inputs.count; i++)
            join(graph, group, node->inputs.items[i]);
    }
}

static void gather_loose(struct graph *graph)
{
    uint32_t group = GRAPH_NONE;

    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.items[i];

        if (node->group != GRAPH_NONE)
            continue;
        if (group == GRAPH_NONE || strcmp(graph->groups.items[group].source, node->source) != 0)
            group = add_group(graph, node->source, true);
        join(graph, group, i);
    }
}

/* The folders that all of the group's stages lie in, without the last slash. */
static const char *shared_prefix(struct graph *graph, const struct graph_group *group)
{
    const char *first = NULL;
    size_t length = 0;

    for (size_t i = 0; i < group->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.items[group->nodes.items[i]];
        size_t same = 0;

        if (node->kind != GRAPH_STAGE)
            continue;
        if (!first) {
            first = node->name;
            length = strlen(first);
        }
        while (same < length && first[same] == node->name[same] && node->name[same + 1])
            same++;
        length = same;
    }
    const char *slash = first ? memrchr(first, '/', length) : NULL;
    return slash ? arena_strndup(&graph->arena, first, (size_t)(slash - first)) : "";
}

static const char *last_part(const char *name)
{
    const char *slash = strrchr(name, '/');

    return slash && slash[1] ? slash + 1 : name;
}

static void shorten_names(struct graph *graph, struct graph_group *group)
{
    struct map taken = {0}; /* of struct graph_node, by the last part of its name */

    group->prefix = shared_prefix(graph, group);
    const size_t skipped = group->prefix[0] ? strlen(group->prefix) + 1 : 0;
    for (size_t i = 0; i < group->nodes.count; i++) {
        struct graph_node *node = &graph->nodes.items[group->nodes.items[i]];

        node->local_name = node->short_name = node->name;
        if (node->kind != GRAPH_STAGE)
            continue;
        node->local_name += skipped;
        node->short_name = last_part(node->local_name);

        struct graph_node *namesake = map_get_text(&taken, node->short_name);
        if (namesake) {
            namesake->short_name = namesake->local_name;
            node->short_name = node->local_name;
        } else {
            map_put_text(&taken, node->short_name, node);
        }
    }
    map_free(&taken, NULL);
}

void graph_form_groups(struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        graph->nodes.items[i].group = GRAPH_NONE;
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.items[i];

        if (node->group == GRAPH_NONE && node->inputs.count + node->outputs.count > 0)
            gather_connected(graph, i);
    }
    gather_loose(graph);
    for (size_t i = 0; i < graph->groups.count; i++)
        shorten_names(graph, &graph->groups.items[i]);
}
