#include "analysis/live/walk.h"

typedef bool port_test(const struct port *port);

static bool waits(const struct port *port)
{
    return port->waits;
}

static bool is_behind(const struct port *port)
{
    return port->is_behind;
}

static bool is_any(const struct port *port)
{
    (void)port;
    return true;
}

static void reach(struct walk *walk, struct step step)
{
    for (size_t i = 0; step.node && i < walk->count; i++)
        if (walk->steps[i].node == step.node)
            return;
    if (walk->count < WALK_LIMIT)
        walk->steps[walk->count++] = step;
}

/* Leaves a node by each port that passes one test, for the ports opposite that pass the other. */
static void cross(struct walk *walk, struct step from, bool downstream, port_test *leaves,
                  port_test *enters)
{
    const link_list *links = downstream ? &from.node->outputs : &from.node->inputs;

    for (size_t i = 0; i < links->count; i++) {
        const struct link *link = links->items[i];
        const struct port *own = port_find(downstream ? &link->writers : &link->readers, from.node);
        const port_list *opposite = downstream ? &link->readers : &link->writers;

        if (link->stream && !downstream)
            reach(walk, (struct step){link, NULL, from.distance + 1});
        for (size_t j = 0; !link->stream && own && leaves(own) && j < opposite->count; j++)
            if (enters(&opposite->items[j]))
                reach(walk, (struct step){link, opposite->items[j].node, from.distance + 1});
    }
}

static void go_on(struct walk *walk, struct step from, enum walk_way way)
{
    const struct standing *standing = &from.node->standing;

    if (way == WALK_TO_VICTIMS_UPSTREAM)
        cross(walk, from, false, is_behind, waits);
    else if (way == WALK_TO_VICTIMS_DOWNSTREAM)
        cross(walk, from, true, is_any, waits);
    else if (standing->blocked)
        cross(walk, from, true, waits, is_behind);
    else if (!standing->suspect_readings && (way == WALK_TO_CAUSES || from.distance > 0))
        cross(walk, from, false, waits, is_any);
}

void walk_from(struct walk *walk, const struct node *start, enum walk_way way)
{
    walk->steps[0] = (struct step){.node = start};
    walk->count = 1;
    for (size_t i = 0; i < walk->count; i++)
        if (walk->steps[i].node)
            go_on(walk, walk->steps[i], way);
}

bool walk_leads_only_to(const struct node *start, const struct node *end)
{
    struct walk walk;
    bool is_passed = false;

    walk_from(&walk, start, WALK_TO_CAUSES);
    for (size_t i = 0; i < walk.count; i++) {
        const struct node *node = walk.steps[i].node;

        if (node && node->standing.suspect_readings > 0 && node->standing.least_stock > 1)
            return false;
        is_passed |= node == end;
    }
    return is_passed;
}

bool node_waits(const struct node *node)
{
    for (size_t i = 0; i < node->inputs.count; i++) {
        const struct port *port = port_find(&node->inputs.items[i]->readers, node);

        if (port && port->waits)
            return true;
    }
    return node->standing.blocked;
}
