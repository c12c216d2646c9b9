#include "source/pipes/relevance.h"

enum way {
    UPSTREAM,
    DOWNSTREAM,
    WAY_COUNT,
};

struct spread {
    struct map followed[WAY_COUNT]; /* the links that have been crossed, by name */
};

static void follow_node(struct spread *spread, struct node *node, enum way way);

static void follow_link(struct spread *spread, struct link *link, enum way way)
{
    const port_list *far = way == DOWNSTREAM ? &link->readers : &link->writers;

    if (map_get_text(&spread->followed[way], link->name))
        return;
    map_put_text(&spread->followed[way], link->name, link);
    for (size_t i = 0; i < far->count; i++)
        follow_node(spread, far->items[i].node, way);
}

static bool has_backlog(const struct node *node)
{
    for (size_t i = 0; i < node->inputs.count; i++)
        if (link_is_backed_up(node->inputs.items[i]))
            return true;
    return false;
}

/* An outsider is joined to much else, so only its jams lead on. */
static void follow_node(struct spread *spread, struct node *node, enum way way)
{
    const bool is_join_at_rest = way == DOWNSTREAM && has_backlog(node);

    node->unwatched = false;
    for (size_t i = 0; i < node->outputs.count; i++)
        if (link_is_backed_up(node->outputs.items[i]) || (way == DOWNSTREAM && !node->is_outsider))
            follow_link(spread, node->outputs.items[i], DOWNSTREAM);
    for (size_t i = 0; i < node->inputs.count && !node->is_outsider; i++)
        if (way == UPSTREAM || (is_join_at_rest && !link_is_backed_up(node->inputs.items[i])))
            follow_link(spread, node->inputs.items[i], UPSTREAM);
}

void relevance_spread(struct pipeline *pipeline)
{
    ARRAY(struct node *) named = {0};
    struct spread spread = {0};

    for (size_t i = 0; i < pipeline->nodes.count; i++)
        if (!((const struct node *)map_at(&pipeline->nodes, i))->unwatched)
            *array_push(&named) = map_at(&pipeline->nodes, i);
    for (enum way way = 0; way < WAY_COUNT; way++)
        for (size_t i = 0; i < named.count; i++)
            follow_node(&spread, named.items[i], way);
    for (enum way way = 0; way < WAY_COUNT; way++)
        map_free(&spread.followed[way], NULL);
    array_free(&named);
}
