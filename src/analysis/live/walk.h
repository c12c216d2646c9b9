/*
 * Follows who waits for whom. A node waits at a link when it has no room there, or no stock. The
 * wait leads to the readers that are behind, or to the writers, and so on to the nodes that wait
 * for no other. Nobody can be seen to wait at a lossy link, so the walk reaches it and stops.
 */
#pragma once

#include "model/topology/node.h"

enum {
    WALK_LIMIT = 128
};

enum walk_way {
    WALK_TO_CAUSES,
    WALK_TO_CAUSES_DOWNSTREAM, /* for trouble that a lack of input cannot explain */
    WALK_TO_VICTIMS_UPSTREAM,  /* those that it blocks */
    WALK_TO_VICTIMS_DOWNSTREAM /* those that it starves */
};

struct step {
    const struct link *link; /* by which it was reached; NULL for the first */
    const struct node *node; /* NULL beyond a lossy link */
    unsigned distance;
};

/* Nearest first, and no node twice. The first step is where the walk began. */
struct walk {
    struct step steps[WALK_LIMIT];
    size_t count;
};

void walk_from(struct walk *walk, const struct node *start, enum walk_way way);
/* Whether the walk from a node to its causes passes `end`, and no suspect with a queue. */
bool walk_leads_only_to(const struct node *start, const struct node *end);
/* Whether a walk to the causes goes on from this node. */
bool node_waits(const struct node *node);
