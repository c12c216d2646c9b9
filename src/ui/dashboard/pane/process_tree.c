#include "ui/dashboard/pane/process_tree.h"

#include "base/map.h"

struct node {
    const struct process_row *row;
    struct node *parent, *child, *sibling;
    bool placed;
};

struct output {
    struct listing *listing;
    struct branch *branches;
};

static void link_nodes(struct node *nodes, size_t count,
                       int (*parent_of)(const struct process_row *row))
{
    struct map by_pid = {0};

    /* A main thread has its process's pid, and names it as its parent. */
    for (size_t i = 0; i < count; i++) {
        const int *pid = &nodes[i].row->pid;

        if (*pid > 0 && *pid != nodes[i].row->parent_pid && !map_get(&by_pid, pid, sizeof *pid))
            map_put(&by_pid, pid, sizeof *pid, &nodes[i]);
    }
    for (size_t i = count; i-- > 0;) {
        const int pid = parent_of(nodes[i].row);
        struct node *parent = pid > 0 ? map_get(&by_pid, &pid, sizeof pid) : NULL;

        if (parent) {
            nodes[i].parent = parent;
            nodes[i].sibling = parent->child;
            parent->child = &nodes[i];
        }
    }
    map_free(&by_pid, NULL);
}

static void place(struct node *node, struct branch *branch, struct output *out)
{
    if (branch->depth > 0 && branch->depth <= BRANCH_DEPTH_LIMIT) {
        const uint32_t bit = UINT32_C(1) << (branch->depth - 1);

        branch->trunks = node->sibling ? branch->trunks | bit : branch->trunks & ~bit;
    }
    node->placed = true;
    out->branches[out->listing->rows.count] = *branch;
    *array_push(&out->listing->rows) = node->row;
}

/* Without recursion, since a chain of processes can be of any length. */
static void place_tree(struct node *root, struct output *out)
{
    struct branch branch = {0};

    for (struct node *node = root;;) {
        place(node, &branch, out);
        if (node->child) {
            node = node->child;
            branch.depth++;
            continue;
        }
        for (; node != root && !node->sibling; node = node->parent)
            branch.depth--;
        if (node == root)
            return;
        node = node->sibling;
    }
}

void process_tree_arrange(struct listing *listing, int (*parent_of)(const struct process_row *row),
                          struct branch *branches)
{
    const size_t count = listing->rows.count;
    struct node *nodes = xcalloc(count, sizeof *nodes);
    struct output out = {listing, branches};

    for (size_t i = 0; i < count; i++)
        nodes[i].row = listing->rows.items[i];
    link_nodes(nodes, count, parent_of);
    listing->rows.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!nodes[i].parent)
            place_tree(&nodes[i], &out);

    /* A reused pid can make processes seem to be each other's ancestors. */
    for (size_t i = 0; i < count; i++)
        if (!nodes[i].placed)
            place(&nodes[i], &(struct branch){0}, &out);
    free(nodes);
}
